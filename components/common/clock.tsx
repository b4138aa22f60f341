import type { ReactNode } from "react";
import { duration, utcTime } from "@/lib/text";
import { useHydrated } from "../data/use-hydrated";
import { useNow } from "../data/use-now";

/** The one clock of every page: 24 hours, in the viewer's time zone. */
export function clockTime(time: number): string {
  return new Date(time).toLocaleTimeString("en-GB", { hourCycle: "h23" });
}

export function dayOf(time: number): string {
  return new Date(time).toLocaleDateString("en-US", { month: "short", day: "numeric" });
}

export function dateTime(time: number): string {
  return `${dayOf(time)}, ${clockTime(time)}`;
}

/** The server's HTML cannot know the viewer's time zone. */
export function DateTime({ at }: { at: string }): ReactNode {
  const time = Date.parse(at);
  return (
    <time dateTime={at} title={utcTime(time)} className="tabular-nums">
      {useHydrated() ? dateTime(time) : utcTime(time)}
    </time>
  );
}

export function Age({ at }: { at: string }): ReactNode {
  const now = useNow();
  return useHydrated() && `${duration(now - Date.parse(at))} ago`;
}

export function TimeAndAge({ at }: { at: string }): ReactNode {
  return (
    <>
      <DateTime at={at} />
      {useHydrated() && (
        <span className="tabular-nums">
          {" "}
          (<Age at={at} />)
        </span>
      )}
    </>
  );
}
