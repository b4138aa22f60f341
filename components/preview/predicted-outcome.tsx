import type { ReactNode } from "react";
import type { FindingSummary } from "@/lib/preview/outcome";
import { findingsOf, linkOf, markedLanes } from "@/lib/display/lanes";
import type { Preview } from "@/lib/views/preview";
import { StateBadge, StateIcon, type State } from "../common/state";
import { PathGraph } from "../graph/path-graph";
import { Sentence } from "../common/sentence";

interface Row extends Pick<FindingSummary, "id" | "title" | "summary"> {
  state: State;
  /** As on the predicted path. */
  number?: number;
  isNew?: boolean;
}

function Findings({ title, rows, none }: { title: string; rows: Row[]; none?: string }): ReactNode {
  if (rows.length === 0 && !none) return null;
  return (
    <div role="group" aria-label={title} className="min-w-0 space-y-1.5">
      <h3 className="font-semibold">{title}</h3>
      {rows.length === 0 && <p className="text-quiet">{none}</p>}
      {rows.map(({ id, title, summary, state, number, isNew }) => (
        <p key={id} className="flex gap-2 wrap-anywhere">
          <StateIcon state={state} className="mt-0.5" />
          <span>
            <span className="font-medium">
              {number !== undefined && `${number}. `}
              {title}
              {["error", "warning", "info"].includes(state) && ` (${isNew ? "new " : ""}${state})`}.
            </span>{" "}
            <span className="text-quiet">
              <Sentence>{summary}</Sentence>
            </span>
          </span>
        </p>
      ))}
    </div>
  );
}

export function PredictedOutcome({ predicted }: { predicted: NonNullable<Preview["predicted"]> }): ReactNode {
  const { report, findingOrder, fixed, doubtful, remaining, brought } = predicted;
  const [mirror] = report.mirrors;
  const numbered = (mirror ? findingsOf(report, mirror) : []).map(({ finding }) => ({
    finding,
    number: findingOrder.indexOf(finding.id) + 1,
  }));
  const left = [...brought, ...remaining].map((finding) => ({
    ...finding,
    state: finding.severity,
    number: numbered.find((one) => one.finding.id === finding.id)?.number,
    isNew: brought.includes(finding),
  }));
  return (
    <>
      {mirror && (
        <div className="space-y-2">
          <h3 className="flex flex-wrap items-center gap-2 font-semibold">
            The path afterwards <StateBadge state={mirror.status} />
          </h3>
          {mirror.cause && (
            <p className="wrap-anywhere">
              <Sentence>{mirror.reason}</Sentence>
            </p>
          )}
          <PathGraph lanes={markedLanes(linkOf(report, mirror), mirror, numbered)} clusters={report.clusters} />
        </div>
      )}
      <div className="grid gap-x-8 gap-y-4 lg:grid-cols-2">
        <Findings
          title="Would still be broken"
          rows={left}
          none="Nothing known. Only a probe after the fix can confirm it."
        />
        <Findings title="Would be fixed" rows={fixed.map((one) => ({ ...one, state: "working" }))} />
        <Findings title="May be fixed" rows={doubtful.map((one) => ({ ...one, state: "unknown" }))} />
      </div>
    </>
  );
}
