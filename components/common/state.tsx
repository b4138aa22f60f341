import { CircleCheck, CircleDashed, CircleHelp, CircleX, Info, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Hop, Severity, Status } from "@/lib/model/report";

export type State = Status | Severity;

const BAD = { Icon: CircleX, text: "text-bad", fill: "bg-bad-soft", border: "border-bad" };
const WARN = { Icon: TriangleAlert, text: "text-warn", fill: "bg-warn-soft", border: "border-warn" };
const NEUTRAL = { text: "text-quiet", fill: "bg-band", border: "border-wire" };

export const LOOKS: Record<State, { Icon: LucideIcon; text: string; fill: string; border: string }> = {
  failing: BAD,
  error: BAD,
  degraded: WARN,
  warning: WARN,
  unknown: { Icon: CircleHelp, ...NEUTRAL },
  untested: { Icon: CircleDashed, ...NEUTRAL },
  info: { Icon: Info, ...NEUTRAL },
  working: { Icon: CircleCheck, text: "text-good", fill: "bg-good-soft", border: "border-good" },
};

export function StateIcon({
  state,
  size = 16,
  className = "",
}: {
  state: State;
  size?: number;
  className?: string;
}): ReactNode {
  const { Icon, text } = LOOKS[state];
  return <Icon aria-hidden size={size} className={`shrink-0 ${text} ${className}`} />;
}

/** A state is always an icon and a word, as well as a colour. */
export function StateBadge({
  state,
  word = state,
  large = false,
}: {
  state: State;
  word?: string;
  large?: boolean;
}): ReactNode {
  const { text, fill } = LOOKS[state];
  return (
    <span
      className={`inline-flex w-fit items-center gap-1 rounded-full align-middle font-semibold ${text} ${fill} ${large ? "px-3 py-1 text-sm" : "px-2 py-0.5 text-xs"}`}
    >
      <StateIcon state={state} size={large ? 16 : 13} />
      {word}
    </span>
  );
}

export function lookOfProbe({ counts, outcome }: NonNullable<Hop["probe"]>): Status {
  if (!counts || outcome === "inconclusive") return "unknown";
  return outcome === "passed" ? "working" : "failing";
}
