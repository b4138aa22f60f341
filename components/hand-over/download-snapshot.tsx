import { Download as DownloadIcon } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { saveFile } from "./save-file";

async function download(href: string): Promise<string | undefined> {
  try {
    const response = await fetch(href, { redirect: "error" });
    if (!response.ok) return `No snapshot was saved. ${await response.text()}`;
    const [, name = "mirrorpath.json"] =
      /filename="(.+)"/.exec(response.headers.get("Content-Disposition") ?? "") ?? [];
    saveFile(name, await response.blob());
    return undefined;
  } catch {
    return "No snapshot was saved. The mirrorpath server did not answer.";
  }
}

/** Left to the browser, a refusal would be a failed download with no reason. */
export function DownloadSnapshot({
  href,
  onProblem,
  children,
}: {
  href: string;
  onProblem: (problem: string | undefined) => void;
  children: ReactNode;
}): ReactNode {
  const onClick = (event: MouseEvent): void => {
    event.preventDefault();
    void download(href).then(onProblem);
  };
  return (
    <a download href={href} onClick={onClick} title="Download the masked snapshot" className="button">
      <DownloadIcon aria-hidden size={15} />
      {children}
    </a>
  );
}
