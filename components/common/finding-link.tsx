import type { ReactNode } from "react";
import type { NumberedFinding } from "@/lib/display/lanes";
import { setQuery } from "../data/use-query";

export function findingAnchor(id: string): string {
  return `finding-${encodeURIComponent(id)}`;
}

/** Moves no more than it must, so that the path stays in view where both fit. */
export function scrollToFinding(id: string): void {
  const card = document.getElementById(findingAnchor(id));
  const command = card?.querySelector("[data-fix] pre") ?? card?.querySelector("[data-fix]");
  if (command && command.getBoundingClientRect().bottom <= innerHeight && command.getBoundingClientRect().top > 0)
    return;
  card?.scrollIntoView({ block: "start" });
}

/** Opens a finding of this page, and brings its fix into view. */
export function FindingLink({
  id,
  className,
  children,
}: {
  id: string;
  className: string;
  children: ReactNode;
}): ReactNode {
  const show = (): void => {
    setQuery({ finding: id });
    // It may have been asked for before, and folded since.
    const toggle = document.getElementById(findingAnchor(id))?.querySelector<HTMLElement>("[data-toggle]");
    if (toggle?.ariaExpanded === "false") toggle.click();
    scrollToFinding(id);
  };
  return (
    <button type="button" onClick={show} className={`text-left underline ${className}`}>
      {children}
    </button>
  );
}

/** On a phone the path is a long list, which stands between the cause and its fix. */
export function GoToFix({ findings: [worst] }: { findings: NumberedFinding[] }): ReactNode {
  return (
    worst && (
      <FindingLink id={worst.finding.id} className="text-link whitespace-nowrap md:hidden">
        Go to the fix
      </FindingLink>
    )
  );
}
