import type { ReactNode } from "react";
import { durationsText, faultFreeText } from "@/lib/display/availability";
import { watchedMs, type Availability, type Durations } from "@/lib/incidents/availability";
import type { Status } from "@/lib/model/report";
import { STATUSES } from "@/lib/model/vocabulary";
import { duration } from "@/lib/text";
import { dateTime } from "../common/clock";
import { TimeAxis } from "../timeline/time-axis";

const HEIGHT = 32;
const SLOT_WIDTH = 10;
/** A minute's fault in half a day must still show. */
const LEAST_HEIGHTS: Partial<Record<Status, number>> = { failing: 8, degraded: 6 };
const FILLS: Record<Status, string> = {
  failing: "fill-bad",
  degraded: "fill-warn",
  unknown: "fill-wire/35",
  untested: "fill-wire",
  working: "fill-good",
};

/** As high as it was watched, with the worst at the bottom. The rest of its outline stays empty. */
function Slot({
  durations,
  ms,
  index,
  from,
}: {
  durations: Durations;
  ms: number;
  index: number;
  from: number;
}): ReactNode {
  const heights = STATUSES.map((status) =>
    durations[status] ? Math.max(LEAST_HEIGHTS[status] ?? 1, (HEIGHT * durations[status]) / ms) : 0,
  );
  const topOf = (last: number): number => HEIGHT - heights.slice(0, last + 1).reduce((sum, height) => sum + height, 0);
  const place = { x: index * SLOT_WIDTH + 1, width: SLOT_WIDTH - 2 };
  return (
    <g data-slot={watchedMs(durations) > 0 ? "watched" : "gap"}>
      <title>{`From ${dateTime(from)}: ${durationsText(durations, ms)}`}</title>
      <rect
        {...place}
        y={0.5}
        height={HEIGHT - 1}
        vectorEffect="non-scaling-stroke"
        className="stroke-line fill-transparent"
      />
      {STATUSES.map(
        (status, at) =>
          !!heights[at] && (
            <rect key={status} {...place} y={topOf(at)} height={heights[at]} className={FILLS[status]} />
          ),
      )}
    </g>
  );
}

function Period({ availability }: { availability: Availability }): ReactNode {
  const { period, from, until, durations, slots, faultFreeShare } = availability;
  const slotMs = (until - from) / slots.length;
  const { unknown = 0, absent = 0 } = durations;
  return (
    <div data-period={period} className="min-w-0 space-y-1">
      <h3 className="text-quiet text-xs font-medium">Last {period}</h3>
      <p>
        <span className="text-xl font-semibold tabular-nums">{faultFreeText(availability)}</span>{" "}
        {faultFreeShare !== null && (
          <span className="text-quiet text-[13px]">
            with no fault, of {duration(watchedMs(durations) - unknown - absent)} known
          </span>
        )}
      </p>
      <div>
        <svg
          aria-hidden
          viewBox={`0 0 ${slots.length * SLOT_WIDTH} ${HEIGHT}`}
          preserveAspectRatio="none"
          height={HEIGHT}
          className="w-full"
        >
          {slots.map((own, index) => (
            <Slot key={index} durations={own} ms={slotMs} index={index} from={from + index * slotMs} />
          ))}
        </svg>
        <TimeAxis from={from} until={until} />
      </div>
      <p className="text-quiet text-xs">{durationsText(durations, until - from)}</p>
    </div>
  );
}

export function AvailabilityBars({ periods }: { periods: Availability[] }): ReactNode {
  return (
    <div className="grid gap-x-8 gap-y-4 lg:grid-cols-3">
      {periods.map((availability) => (
        <Period key={availability.period} availability={availability} />
      ))}
    </div>
  );
}

export function AvailabilityLegend(): ReactNode {
  const swatches = [...Object.entries(FILLS), ["not watched", "stroke-wire fill-transparent"]];
  return (
    <ul aria-hidden className="text-quiet flex flex-wrap gap-x-3 text-xs">
      {swatches.map(([word, look]) => (
        <li key={word} className="flex items-center gap-1">
          <svg width={10} height={10}>
            <rect x={0.5} y={0.5} width={9} height={9} className={look} />
          </svg>
          {word}
        </li>
      ))}
    </ul>
  );
}
