// What stands on a hop or an edge, in the graph and in the list alike.
import type { ReactNode } from "react";
import { shortResult } from "@/lib/evidence/words";
import { edgeTrafficText } from "@/lib/display/calls";
import { worstFirst, type NumberedFinding } from "@/lib/display/lanes";
import type { EdgePart } from "@/lib/layout/path-parts";
import type { ClusterReport, Hop, Lane, Severity } from "@/lib/model/report";
import { lookOfProbe, LOOKS, StateIcon } from "../common/state";

export function severityOf({ findings }: { findings: NumberedFinding[] }): Severity | undefined {
  return worstFirst(findings)[0]?.finding.severity;
}

export function hopTitle({ resolved, object, title }: Hop): string {
  return resolved || object ? title : `${title} (unknown)`;
}

export function ProbePill({ probe, className = "" }: { probe: Hop["probe"]; className?: string }): ReactNode {
  if (!probe) return null;
  const look = lookOfProbe(probe);
  return (
    <span
      data-probe={probe.outcome}
      className={`bg-card border-line flex items-center gap-0.5 rounded-full border px-1.5 text-xs leading-3.5 font-medium whitespace-nowrap ${LOOKS[look].text} ${className}`}
    >
      <StateIcon state={look} size={11} />
      {shortResult(probe)}
    </span>
  );
}

export function TrafficLabel({ edge: { id, traffic } }: { edge: EdgePart }): ReactNode {
  if (!traffic) return null;
  const { callsPerSecond, successRatio, applicationErrorRatio } = traffic;
  const isLosing = successRatio !== null && successRatio < 1;
  const losing = successRatio === 0 ? "bg-bad text-on-fill font-bold" : "bg-warn-soft text-warn font-bold";
  const passing =
    callsPerSecond === 0 ? "text-quiet" : `bg-card ${applicationErrorRatio ? "font-bold" : "font-medium"}`;
  return (
    <span
      data-traffic={id}
      className={`rounded-full px-1.5 text-[11px] leading-4.5 whitespace-nowrap tabular-nums ${isLosing ? losing : passing}`}
    >
      {edgeTrafficText(traffic)}
    </span>
  );
}

/** Names the worst finding on an edge. Only an error on the traffic lane is loud. */
export function FindingLabel({
  findings,
  lane,
  className = "",
}: {
  findings: NumberedFinding[];
  lane: Lane;
  className?: string;
}): ReactNode {
  const [worst, ...others] = worstFirst(findings);
  if (!worst) return null;
  const { number, finding, title = finding.title } = worst;
  const { text, fill, border } = LOOKS[finding.severity];
  const look =
    finding.severity === "error" && lane === "traffic"
      ? "bg-bad text-on-fill px-2 py-0.5 text-sm leading-4 font-bold shadow-md ring-2 ring-bad"
      : `border px-1.5 py-0.5 text-xs leading-3.5 font-medium ${text} ${fill} ${border}`;
  return (
    <span title={title} className={`rounded-md ${look} ${className}`}>
      <span className="sr-only">{finding.severity} </span>
      {number}. {title}
      {others.length > 0 && ` +${others.length}`}
    </span>
  );
}

export function BandTitle({
  name,
  clusters,
  isFirst,
}: {
  name: string | null;
  clusters: readonly ClusterReport[];
  isFirst: boolean;
}): ReactNode {
  const cluster = clusters.find((one) => one.name === name);
  const details = cluster
    ? [isFirst && "calling cluster", cluster.linkerdVersion && `Linkerd ${cluster.linkerdVersion}`]
    : [name !== null && "not read"];
  return (
    <p className="flex items-center gap-1.5 whitespace-nowrap" title={name ?? undefined}>
      <span className="truncate font-semibold">{name ?? "between"}</span>
      {cluster?.state === "stale" && (
        <span className="bg-warn-soft text-warn flex items-center gap-1 rounded-full px-1.5 text-xs font-semibold">
          <StateIcon state="warning" size={12} />
          stale
        </span>
      )}
      <span className="text-quiet flex-1 truncate text-xs">{details.filter(Boolean).join(" · ")}</span>
    </p>
  );
}
