// An open finding: what is wrong on the left, and its fix on the right.
import { useState, type ReactNode } from "react";
import { acknowledgedText } from "@/lib/display/lanes";
import { idOf, type MirrorId } from "@/lib/model/mirror-id";
import type { ClusterReport, Finding, Fix } from "@/lib/model/report";
import { edgeName } from "../common/names";
import { Sentence } from "../common/sentence";
import { setQuery, useQuery } from "../data/use-query";
import { FixPreview } from "../preview/fix-preview";
import { EvidenceList } from "./evidence-list";
import { FixSteps } from "./fix-steps";

/** What a page knows of all its findings. */
export interface FindingContext {
  clusters: readonly ClusterReport[];
  mirror?: MirrorId;
  /** What the page's heading has said already. */
  said?: string;
  isPast?: boolean;
  /** They come from an incident, so there is no snapshot to preview a fix on. */
  isStored?: boolean;
}

export function FindingBody({
  finding,
  context: { clusters, mirror, said = "", isPast = false, isStored },
  heading,
}: {
  finding: Finding;
  context: FindingContext;
  heading?: ReactNode;
}): ReactNode {
  const { code, lane, summary, explanation, measuredFrom, evidence, fixes } = finding;
  const [fix, ...alternatives] = fixes;
  const query = useQuery();
  const canPreview = !isStored;
  const previewed = query.preview === finding.id && canPreview ? Number(query.fix ?? 0) : undefined;
  const [opener, setOpener] = useState<HTMLElement>();
  const closePreview = (): void => {
    setQuery({ preview: undefined, fix: undefined });
    opener?.focus();
  };
  const togglePreview = (index: number, button: HTMLElement): void => {
    setOpener(button);
    if (previewed === index) closePreview();
    else setQuery({ preview: finding.id, fix: String(index) });
  };
  const stepsOf = (one: Fix, index: number): ReactNode => (
    <FixSteps
      fix={one}
      clusters={clusters}
      isPast={isPast}
      isPreviewed={previewed === index}
      onPreview={canPreview ? (button) => togglePreview(index, button) : undefined}
    />
  );
  const acknowledged = acknowledgedText(finding);
  return (
    <div className="space-y-3">
      <div className="grid gap-x-8 gap-y-4 lg:grid-cols-[5fr_7fr]">
        <div className="min-w-0 space-y-1.5">
          {heading}
          <p className="wrap-anywhere">
            {!said.includes(summary) && (
              <span className="font-medium">
                <Sentence>{summary}</Sentence>{" "}
              </span>
            )}
            <span className="text-quiet">
              <Sentence>{explanation}</Sentence>
            </span>
          </p>
          {acknowledged && (
            <p className="font-medium wrap-anywhere">
              <Sentence>{acknowledged}</Sentence>
            </p>
          )}
          <EvidenceList
            evidence={evidence}
            basis={
              <>
                {edgeName(finding)}, on the {lane} lane ·{" "}
                <Sentence>{measuredFrom ? `measured from ${measuredFrom}` : "read from configuration"}</Sentence> ·{" "}
                <code className="font-mono">{code}</code>
              </>
            }
          />
        </div>
        <div data-fix className="min-w-0 space-y-1.5">
          {fix && stepsOf(fix, 0)}
          {alternatives.map((alternative, index) => (
            <details key={alternative.title} open={previewed === index + 1 || undefined} className="open:space-y-2">
              <summary className="text-link min-h-6 text-[13px]">
                Or: <Sentence>{alternative.title}</Sentence>
              </summary>
              {stepsOf(alternative, index + 1)}
            </details>
          ))}
        </div>
      </div>
      {previewed !== undefined && (
        <FixPreview
          mirror={mirror && idOf(mirror)}
          findingId={finding.id}
          fixIndex={previewed}
          onClose={closePreview}
        />
      )}
    </div>
  );
}
