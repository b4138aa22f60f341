import { utcTime } from "@/lib/text";
import type { Moment } from "@/lib/views/view";
import type { Engine } from "../engine";

export interface NoMoment {
  status: 400 | 410;
  gone: string;
}

/** The moment that `at=` names, or else the present. Otherwise why there is none. */
export function askedMoment(engine: Engine, at: string | undefined, present?: Moment): Moment | NoMoment {
  if (!at) return present ?? engine.moment();
  if (!/^\d{4}-\d\d-\d\dT/.test(at) || isNaN(Date.parse(at)))
    return { status: 400, gone: "That is not a time. Give one such as 2026-01-31T12:00:00Z." };
  if (!engine.isLive) return { status: 410, gone: "Files and the demo have no history." };
  const [time, now] = [Date.parse(at), Date.now()];
  const moment = engine.history.momentAt(time, now);
  if (moment) return moment;
  const { beginsAt = now } = engine.history;
  if (time >= beginsAt) return { status: 410, gone: "Nothing was recorded at that moment." };
  return {
    status: 410,
    gone: `That moment is no longer in the history, which goes back to ${utcTime(beginsAt)}. Older faults are under Incidents.`,
  };
}
