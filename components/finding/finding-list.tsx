// A page's findings in the order of their numbers. One is open, and the rest take a line each.
import { ChevronDown, ChevronRight } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import type { NumberedFinding } from "@/lib/display/lanes";
import { plural } from "@/lib/text";
import { findingAnchor, scrollToFinding } from "../common/finding-link";
import { PageLink } from "../common/page-link";
import { Sentence } from "../common/sentence";
import { LOOKS, StateBadge } from "../common/state";
import { useQuery } from "../data/use-query";
import { FindingBody, type FindingContext } from "./finding-body";

interface CardProps extends NumberedFinding {
  context: FindingContext;
  isOpen: boolean;
  onToggle: () => void;
  /** How many mirrors it affects. */
  reach?: number;
}

function FindingCard({ number, finding, context, isOpen, onToggle, reach = 1 }: CardProps): ReactNode {
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const heading = (
    <div className="flex items-center gap-x-3 max-lg:flex-wrap">
      <h2 className="max-w-full lg:shrink-0">
        <button
          type="button"
          data-toggle
          aria-expanded={isOpen}
          onClick={({ currentTarget }) => {
            const card = currentTarget.closest("article");
            onToggle();
            // The button is mounted again in its other place.
            requestAnimationFrame(() => card?.querySelector<HTMLElement>("[data-toggle]")?.focus());
          }}
          className={`flex min-h-8 items-center gap-2 text-left font-semibold ${isOpen ? "text-base" : ""}`}
        >
          <Chevron aria-hidden size={16} className="text-quiet -ml-1 shrink-0" />
          <span className="wrap-anywhere">
            {number}. {finding.title}
          </span>{" "}
          <StateBadge state={finding.severity} />
        </button>
      </h2>
      {!isOpen && (
        <p className="text-quiet min-w-0 py-1 text-[13px] wrap-anywhere">
          <Sentence>{finding.summary}</Sentence>
        </p>
      )}
      {isOpen && reach > 1 && (
        <PageLink to="/" query={{ cause: finding.id }} className="text-link py-0.5 text-[13px] underline">
          Affects {plural(reach, "mirror")}
        </PageLink>
      )}
    </div>
  );
  return (
    <article
      id={findingAnchor(finding.id)}
      aria-label={finding.title}
      data-code={finding.code}
      className={`card scroll-my-14 border-l-4 px-4 ${isOpen ? "pt-2 pb-3" : "py-1"} ${LOOKS[finding.severity].border}`}
    >
      {isOpen ? <FindingBody finding={finding} context={context} heading={heading} /> : heading}
    </article>
  );
}

export function FindingList({
  findings,
  context,
  reach = {},
  leadingId,
}: {
  findings: NumberedFinding[];
  context: FindingContext;
  reach?: Record<string, number>;
  /** Open at first, in place of the worst. */
  leadingId?: string;
}): ReactNode {
  const { finding: asked, preview } = useQuery();
  const has = (id: string | undefined): boolean => findings.some(({ finding }) => finding.id === id);
  const leading = [asked, preview, leadingId].find(has) ?? findings[0]?.finding.id;
  const [toggled, setToggled] = useState({ asked, isOpen: new Map<string, boolean>() });
  // Asking for a finding opens it, whatever was done with it before.
  const own = toggled.asked === asked ? toggled.isOpen : new Map<string, boolean>();
  const isOpen = (id: string): boolean => own.get(id) ?? (id === leading || id === preview);
  const isAskedShown = has(asked) && !context.isStored;
  useEffect(() => {
    if (asked && isAskedShown) scrollToFinding(asked);
  }, [asked, isAskedShown]);
  if (findings.length === 0) return null;
  return (
    <section aria-label="Findings" className="space-y-2">
      {findings.map(({ number, finding }) => (
        <FindingCard
          key={finding.id}
          {...{ number, finding, context }}
          isOpen={isOpen(finding.id)}
          onToggle={() => setToggled({ asked, isOpen: new Map(own).set(finding.id, !isOpen(finding.id)) })}
          reach={reach[finding.id]}
        />
      ))}
    </section>
  );
}
