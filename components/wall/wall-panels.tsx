// Sizes are in em, and the wall sets its font size from the screen's, so the same panels fill any screen.
import type { ReactNode } from "react";
import { STATUSES } from "@/lib/model/vocabulary";
import { plural } from "@/lib/text";
import { hasNoCurrentData } from "@/lib/verdict/causes";
import type { OverviewView } from "@/lib/views/overview";
import { totalOf } from "@/lib/views/tally";
import { Sentence } from "../common/sentence";
import { LOOKS, StateIcon } from "../common/state";
import { SOLID } from "./solid";

const MOST_CAUSES = 3;

export function PanelTitle({ title, more }: { title: string; more: string | false }): ReactNode {
  return (
    <div className="text-quiet flex flex-wrap gap-x-[1em] text-[0.85em] font-semibold">
      <h2>{title}</h2>
      {more && <p className="text-ink">{more}</p>}
    </div>
  );
}

export function WallHeadline({ headline: { status, title, cause } }: Pick<OverviewView, "headline">): ReactNode {
  return (
    <div
      aria-live="polite"
      className={`flex shrink-0 items-center gap-[0.8em] rounded-xl px-[1em] py-[0.6em] md:min-h-[7.4em] ${SOLID[status]}`}
    >
      <StateIcon state={status} className="size-[2.5em] md:size-[4.5em]" />
      <div className="min-w-0 wrap-anywhere">
        <h1
          data-status={status}
          className="text-[1.6em] leading-[1.1] font-bold tracking-tight md:text-[2.9em] md:portrait:text-[2.4em]"
        >
          <Sentence>{title}</Sentence>
        </h1>
        <p data-cause className="font-medium md:line-clamp-2 md:text-[1.2em] md:portrait:line-clamp-4">
          <Sentence>{cause ?? ""}</Sentence>
        </p>
      </div>
    </div>
  );
}

export function WallCounts({ view: { counts, clusters } }: { view: OverviewView }): ReactNode {
  // A cluster that is not read may hold failing mirrors, so a zero would claim too much.
  const none = clusters.some(hasNoCurrentData) ? "?" : 0;
  if (totalOf(counts) === 0) return null;
  return (
    <ul aria-label="Mirrors by status" className="grid shrink-0 grid-cols-2 gap-[0.6em] md:grid-cols-5">
      {STATUSES.map((status) => (
        <li
          key={status}
          className={`rounded-xl px-[0.7em] py-[0.4em] ${counts[status] ? SOLID[status] : "card text-quiet"}`}
        >
          <span
            className={`block text-[2.2em] leading-none tabular-nums ${counts[status] ? "font-bold" : "font-light"}`}
          >
            {counts[status] ?? (status === "failing" || status === "degraded" ? none : 0)}
          </span>
          <span className="flex items-center gap-[0.3em] font-medium md:portrait:text-[0.9em]">
            <StateIcon state={status} className={`size-[1.1em] ${counts[status] ? "" : "opacity-50 grayscale"}`} />
            {status}
          </span>
        </li>
      ))}
    </ul>
  );
}

export function WallCauses({ causes: { items, total } }: Pick<OverviewView, "causes">): ReactNode {
  if (total === 0) return null;
  return (
    <section aria-label="Causes" className="flex min-h-0 min-w-0 flex-col gap-[0.3em] md:landscape:w-2/5">
      <PanelTitle title="Causes" more={total > MOST_CAUSES && `the worst ${MOST_CAUSES} of ${total}`} />
      <ol className="grid min-h-0 flex-1 gap-[0.5em] md:landscape:auto-rows-fr">
        {items.slice(0, MOST_CAUSES).map(({ id, severity, summary, mirrorCount }) => (
          <li
            key={id}
            className={`card flex min-h-0 flex-col justify-center overflow-hidden border-l-[0.5em] px-[0.7em] py-[0.3em] ${LOOKS[severity].border}`}
          >
            <p className={`flex items-center gap-[0.3em] text-[0.85em] font-bold ${LOOKS[severity].text}`}>
              <StateIcon state={severity} className="size-[1.1em]" />
              {severity}
              {mirrorCount > 0 && ` · ${plural(mirrorCount, "mirror")}`}
            </p>
            <p className="font-medium wrap-anywhere md:line-clamp-4">
              <Sentence>{summary}</Sentence>
            </p>
          </li>
        ))}
      </ol>
    </section>
  );
}
