import type { ReactNode } from "react";
import { changesHeading } from "@/lib/display/incidents";
import type { ExplainedTurn, Timeline } from "@/lib/history/timeline";
import { listed } from "@/lib/text";
import { clockTime } from "../common/clock";
import { StateIcon } from "../common/state";
import { ChangeList } from "./change-list";

const CHANGES_SHOWN = 3;

function titleOf({ kind, status }: ExplainedTurn): string {
  if (kind === "break") return status === "failing" ? "Started failing" : "Became degraded";
  if (kind === "further-fault") return "Another fault";
  if (kind === "deletion") return "Mirror disappeared";
  return kind === "unknown" ? "Became unknown" : `Fault no longer seen, now ${status}`;
}

function Entry({ turn, onPick }: { turn: ExplainedTurn; onPick: (time: number) => void }): ReactNode {
  const { at, kind, status, titles, changes, followsTrouble } = turn;
  return (
    <li data-turn={kind} className="space-y-1">
      <p className="wrap-anywhere">
        <StateIcon state={status === "absent" ? "unknown" : status} size={14} className="mr-1.5 inline align-[-2px]" />
        <button type="button" className="text-link tabular-nums underline" onClick={() => onPick(at)}>
          {clockTime(at)}
        </button>{" "}
        <span className="font-semibold">{titleOf(turn)}</span>
        {titles.length > 0 && `: ${listed(titles, 2)}`}
      </p>
      <div className="pl-5">
        {changes.fields.length > 0 ? (
          <ChangeList changes={changes} shown={CHANGES_SHOWN} />
        ) : (
          <p className="text-quiet">
            {changesHeading(changes)}
            {kind === "break" &&
              !followsTrouble &&
              " Check the network, expiring credentials, and anything that mirrorpath does not read."}
          </p>
        )}
      </div>
    </li>
  );
}

/** On a wide screen it scrolls within the strip's height, so that a new entry does not move the findings below. */
export function Changes({ timeline, onPick }: { timeline: Timeline; onPick: (time: number) => void }): ReactNode {
  const { turns, turnCount } = timeline;
  return (
    <section aria-label="What changed" className="flex min-w-0 flex-col gap-1 text-[13px] lg:h-0 lg:min-h-full">
      <div className="flex flex-wrap items-baseline gap-x-3">
        <h3 className="text-base leading-5 font-semibold">What changed</h3>
        {turnCount > turns.length && (
          <p className="text-quiet text-xs">
            {turns.length} of {turnCount} entries. Pick a moment to see others.
          </p>
        )}
      </div>
      {turns.length === 0 ? (
        <p className="text-quiet">No fault began or ended in this time.</p>
      ) : (
        <ol tabIndex={0} aria-label="Newest first" className="relative max-h-64 min-h-0 space-y-2 overflow-y-auto">
          {turns.map((turn) => (
            <Entry key={turn.at} turn={turn} onPick={onPick} />
          ))}
        </ol>
      )}
    </section>
  );
}
