// The views that the server offers: those of lib/views, and the timeline, which needs the server's history.
import type { TimelineView } from "@/lib/history/timeline";
import { finished, type Steps } from "@/lib/steps";
import { isViewName, VIEWS, type ViewName } from "@/lib/views";
import type { Moment, Query } from "@/lib/views/view";
import type { Engine } from "../engine";
import { askedMoment, type NoMoment } from "./asked-moment";

export type ServedName = ViewName | "timeline";

export function isServedName(name: string): name is ServedName {
  return name === "timeline" || isViewName(name);
}

export function* timelineView({ history }: Engine, query: Query): Steps<TimelineView> {
  const { cluster = "", namespace = "", name = "", at = "" } = query;
  return { timeline: yield* history.timelineOf({ cluster, namespace, name }, Date.now(), Date.parse(at) || undefined) };
}

export function servedView(
  engine: Engine,
  name: ServedName,
  query: Query,
  present?: Moment,
): { view: object } | NoMoment {
  if (name === "timeline") return { view: finished(timelineView(engine, query)) };
  const { cluster = "", namespace = "", at } = query;
  if (name === "mirror" && at === undefined) engine.traffic?.watch({ cluster, namespace, name: query.name ?? "" });
  const moment = askedMoment(engine, query.at, present);
  if ("gone" in moment) return moment;
  const { isPast } = moment;
  const canProbe = engine.probes !== undefined && !isPast;
  return { view: { ...VIEWS[name](moment, query), isPast, canProbe, historyFault: engine.archive?.fault } };
}
