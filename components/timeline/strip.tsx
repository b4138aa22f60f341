import type { CSSProperties, KeyboardEvent, MouseEvent, ReactNode } from "react";
import { runAt, type StatusRun, type Span, type Timeline } from "@/lib/history/timeline";
import { LOOKS, StateIcon } from "../common/state";
import { clockTime } from "../common/clock";
import { LatencyPlot } from "./latency-plot";

const KEY_STEPS = 50;
const SHORTEST_STEP_MS = 1000;

const stripes = (angle: number): string =>
  `repeating-linear-gradient(${angle}deg, color-mix(in srgb, currentColor 45%, transparent) 0 2px, transparent 2px 6px)`;
/** A run can be too short for its word, and is then told by its pattern. */
const PATTERNS: Partial<Record<StatusRun["status"], string>> = {
  failing: stripes(135),
  degraded: stripes(90),
  unknown: stripes(0),
};

export interface Picking {
  timeline: Timeline;
  /** Undefined for now. */
  picked: number | undefined;
  onPick: (time: number | undefined) => void;
}

/** The last moment before each change of status or further fault, and the first after it. */
export function stopsAround({
  timeline,
  picked = Infinity,
}: Omit<Picking, "onPick">): Partial<Record<"earlier" | "later", number>> {
  const changes = [...timeline.runs.slice(1).map(({ from }) => from), ...timeline.turns.map(({ at }) => at)];
  const stops = changes.flatMap((time) => [time - 1, time]).sort((a, b) => a - b);
  return { earlier: stops.findLast((stop) => stop < picked), later: stops.find((stop) => stop > picked) };
}

function placeOf({ from, until }: Span, whole: Span): CSSProperties {
  const percent = (length: number): string => `${(100 * length) / Math.max(1, whole.until - whole.from)}%`;
  return { right: percent(whole.until - until), width: percent(until - from) };
}

function RunBar({ status, style }: { status: StatusRun["status"]; style: CSSProperties }): ReactNode {
  const look = LOOKS[status === "absent" ? "unknown" : status];
  const fill = status === "absent" ? "bg-card" : look.fill;
  const isTrouble = status === "failing" || status === "degraded";
  return (
    <div
      data-run={status}
      className={`@container absolute inset-y-0 flex items-center overflow-hidden border-b-2 ${look.text} ${look.border} ${fill} ${isTrouble ? "z-1 min-w-1" : ""}`}
      style={{ ...style, backgroundImage: PATTERNS[status] }}
    >
      <span className={`ml-1 hidden items-center gap-1 rounded-sm px-1 text-xs font-semibold @min-[30px]:flex ${fill}`}>
        {status !== "absent" && <StateIcon state={status} size={13} />}
        <span className="hidden @min-[92px]:inline">{status}</span>
      </span>
    </div>
  );
}

export function Strip({ timeline, picked, onPick }: Picking): ReactNode {
  const { from, until, runs, gaps } = timeline;
  const shown = Math.min(Math.max(picked ?? until, from), until);
  const pick = (time: number): void => {
    // Nothing was recorded within a gap, so a step or a click goes on to its far edge.
    const gap = gaps.find((one) => one.from < time && time < one.until);
    const recorded = gap ? (time < shown ? gap.from : gap.until) : time;
    onPick(recorded >= until ? undefined : Math.round(Math.max(from, recorded)));
  };

  const onClick = ({ clientX, currentTarget }: MouseEvent): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    pick(from + ((clientX - left) / width) * (until - from));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = Math.max(SHORTEST_STEP_MS, (until - from) / KEY_STEPS);
    const { earlier = from, later = until } = stopsAround({ timeline, picked });
    const targets: Partial<Record<string, number>> = {
      ArrowLeft: shown - step,
      ArrowDown: shown - step,
      ArrowRight: shown + step,
      ArrowUp: shown + step,
      PageDown: earlier,
      PageUp: later,
      Home: from,
      End: until,
    };
    const target = targets[event.key];
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    pick(target);
  };

  const seconds = (time: number): number => Math.round((time - until) / 1000);
  return (
    <div
      role="slider"
      tabIndex={0}
      aria-label="Moment shown"
      aria-valuemin={seconds(from)}
      aria-valuemax={0}
      aria-valuenow={seconds(shown)}
      aria-valuetext={`${picked === undefined ? "Now" : clockTime(shown)}: ${runAt(runs, shown)?.status ?? "absent"}`}
      className="relative isolate cursor-pointer rounded-sm select-none"
      onClick={onClick}
      onKeyDown={onKeyDown}
    >
      <LatencyPlot timeline={timeline} />
      <div className="relative h-6 overflow-hidden rounded-sm">
        {runs.map((run, index) => (
          <RunBar
            key={index}
            status={run.status}
            style={placeOf({ from: run.from, until: runs[index + 1]?.from ?? until }, timeline)}
          />
        ))}
        {gaps.map((gap) => (
          <div
            key={gap.from}
            className="bg-card text-quiet absolute inset-y-0 z-2 truncate text-center text-xs leading-6"
            style={placeOf(gap, timeline)}
          >
            not recorded
          </div>
        ))}
      </div>
      {picked !== undefined && (
        <div
          className="bg-ink ring-card absolute -inset-y-1 z-3 min-w-0.5 rounded-full ring-1"
          style={placeOf({ from: shown, until: shown }, timeline)}
        />
      )}
    </div>
  );
}
