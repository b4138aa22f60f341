import { useState, type ReactNode } from "react";
import { acknowledgedText } from "@/lib/display/lanes";
import { dataDates } from "@/lib/display/data-dates";
import { findingMarkdown } from "@/lib/formats/markdown";
import { idOf, type MirrorId } from "@/lib/model/mirror-id";
import { qualifiedName } from "@/lib/model/qualified-name";
import type { ClusterReport, Evidence, Finding, Fix } from "@/lib/model/report";
import { CopyButton } from "../common/command";
import { edgeName } from "../common/names";
import { PageLink } from "../common/page-link";
import { LOOKS, StateBadge } from "../common/state";
import { setQuery, useQuery } from "../data/use-query";
import { FixPreview } from "../preview/fix-preview";
import { FixSteps } from "./fix-steps";
import { useCommands } from "./use-commands";

function EvidenceItem({ item }: { item: Evidence }): ReactNode {
  if (item.isProbe) {
    return (
      <li className="text-[13px] wrap-anywhere">
        <span className="text-quiet">{item.field}:</span> <span className="font-semibold">{item.observed}</span>
      </li>
    );
  }
  return (
    <li className="border-line rounded-md border px-3 py-2 text-[13px] wrap-anywhere">
      <p>
        <span className="font-semibold">
          {item.kind} {qualifiedName(item)}
        </span>{" "}
        <span className="text-quiet">in {item.cluster}</span>
      </p>
      <p className="text-quiet font-mono text-xs">{item.field}</p>
      <dl className="mt-1 grid grid-cols-[4.5rem_1fr] items-baseline gap-x-2 gap-y-0.5">
        <dt className="text-quiet">is</dt>
        <dd className="font-mono text-xs font-semibold">{item.observed}</dd>
        <dt className="text-quiet">should be</dt>
        <dd className="font-mono text-xs">{item.expected}</dd>
      </dl>
    </li>
  );
}

export function FindingCard({
  finding,
  number,
  clusters,
  mirror,
  reach = 1,
  takenAt,
  isStored = false,
}: {
  finding: Finding;
  number?: number;
  clusters: readonly ClusterReport[];
  mirror?: MirrorId;
  /** How many mirrors it affects. */
  reach?: number;
  takenAt?: string;
  /** It comes from an incident, so there is no snapshot to preview a fix on. */
  isStored?: boolean;
}): ReactNode {
  const { severity, code, lane, explanation, measuredFrom, evidence, fixes } = finding;
  const [fix, ...alternatives] = fixes;
  const commandOf = useCommands(clusters);
  const query = useQuery();
  const previewed = query.preview === finding.id && !isStored ? Number(query.fix ?? 0) : undefined;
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
      isPreviewed={previewed === index}
      onPreview={isStored ? undefined : (button) => togglePreview(index, button)}
    />
  );
  return (
    <>
      <article
        id={number === undefined ? undefined : `finding-${number}`}
        aria-label={finding.title}
        data-code={code}
        className={`card grid scroll-mt-20 gap-x-8 gap-y-4 border-l-4 p-4 lg:grid-cols-[5fr_7fr] ${LOOKS[severity].border}`}
      >
        <div className="min-w-0 space-y-2">
          <div className="flex flex-wrap items-center gap-2">
            <StateBadge state={severity} />
            <h2 className="text-base font-semibold">
              {number !== undefined && `${number}. `}
              {finding.title}
            </h2>
            {reach > 1 && (
              <PageLink to="/" query={{ cause: finding.id }} className="text-link py-0.5 text-[13px] underline">
                On {reach} mirrors
              </PageLink>
            )}
          </div>
          <p className="wrap-anywhere">
            <span className="font-medium">{finding.summary}</span> <span className="text-quiet">{explanation}</span>
          </p>
          {finding.acknowledged && <p className="font-medium wrap-anywhere">{acknowledgedText(finding)}</p>}
          <ul aria-label="Evidence" className="space-y-1.5">
            {evidence.map((item, index) => (
              <EvidenceItem key={index} item={item} />
            ))}
          </ul>
          <p className="text-quiet text-xs">
            {edgeName(finding)}, on the {lane} lane ·{" "}
            {measuredFrom ? `measured from ${measuredFrom}` : "read from configuration"} ·{" "}
            <code className="font-mono">{code}</code>
          </p>
          <CopyButton
            look="plain"
            label="Copy as Markdown"
            text={findingMarkdown(finding, {
              mirror,
              takenAt: takenAt && dataDates(takenAt, clusters),
              edge: edgeName(finding),
              commandOf,
            })}
          />
        </div>
        <div id={number === undefined ? undefined : `fix-${number}`} className="min-w-0 scroll-mt-20 space-y-2">
          {fix && stepsOf(fix, 0)}
          {alternatives.map((alternative, index) => (
            <details key={alternative.title} className="space-y-2">
              <summary className="text-link text-[13px]">Or: {alternative.title}</summary>
              {stepsOf(alternative, index + 1)}
            </details>
          ))}
        </div>
      </article>
      {previewed !== undefined && (
        <FixPreview
          mirror={mirror && idOf(mirror)}
          findingId={finding.id}
          fixIndex={previewed}
          onClose={closePreview}
        />
      )}
    </>
  );
}
