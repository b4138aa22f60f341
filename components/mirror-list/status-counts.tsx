import type { ReactNode } from "react";
import type { Status } from "@/lib/model/report";
import { STATUSES } from "@/lib/model/vocabulary";
import { totalOf, type StatusCounts } from "@/lib/views/tally";
import { LOOKS, StateIcon } from "../common/state";
import { useHydrated } from "../data/use-hydrated";
import { useQuery } from "../data/use-query";
import { showMirrors } from "./show-mirrors";

const BARS: Record<Status, string> = {
  failing: "bg-bad",
  degraded: "bg-warn",
  unknown: "bg-wire",
  untested: "bg-line",
  working: "bg-good",
};

/** How far the trouble reaches. Each count lists its mirrors. */
export function StatusCountBar({ counts }: { counts: StatusCounts }): ReactNode {
  const chosen = useQuery().status;
  const isHydrated = useHydrated();
  if (totalOf(counts) === 0) return null;
  return (
    <div role="group" aria-label="Mirrors by status" className="flex flex-wrap items-center gap-2">
      {STATUSES.map((status) => (
        <button
          key={status}
          type="button"
          aria-pressed={chosen === status}
          disabled={!counts[status] && chosen !== status}
          onClick={() => showMirrors({ status: chosen === status ? undefined : status })}
          className="button aria-pressed:border-link aria-pressed:ring-link disabled:bg-transparent aria-pressed:ring-1"
        >
          <StateIcon state={status} className={counts[status] ? "" : "opacity-50 grayscale"} />
          <span className={`text-base font-semibold tabular-nums ${counts[status] ? LOOKS[status].text : ""}`}>
            {counts[status] ?? 0}
          </span>{" "}
          {status}
        </button>
      ))}
      <div aria-hidden className="flex h-2 min-w-48 flex-1 gap-0.5 overflow-hidden rounded-full sm:ml-2">
        {STATUSES.map(
          (status) =>
            isHydrated &&
            counts[status] && (
              <span key={status} style={{ flexGrow: counts[status] }} className={`min-w-1.5 ${BARS[status]}`} />
            ),
        )}
      </div>
    </div>
  );
}
