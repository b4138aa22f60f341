// The evidence that an incident keeps of one finding.
import { sumOf } from "../collections";
import { inFocus } from "../history/focus";
import { surroundingsIn } from "../history/surroundings";
import { focusOf, shownMirror, type Trouble } from "../incidents/troubles";
import type { Scene } from "../model/incident";
import type { Report } from "../model/report";
import { storable, type Snapshot } from "../model/snapshot";
import type { Steps } from "../steps";
import { diagnosing } from "../verdict/diagnose";
import { linkTrafficHops } from "./link";
import type { Moment } from "./view";

/** A snapshot with more objects is cut down, or a fleet's incidents would soon fill their database. */
const MOST_OBJECTS_KEPT_WHOLE = 2000;

function* snapshotFor({ snapshot, report }: Moment, trouble: Trouble): Steps<Snapshot> {
  if (sumOf(snapshot.clusters, ({ objects }) => objects.length) <= MOST_OBJECTS_KEPT_WHOLE) return snapshot;
  const focus = focusOf(trouble);
  const part = surroundingsIn([snapshot], focus)(snapshot);
  const verdictIn = (one: Report): string => {
    const { mirrors, findings } = inFocus(one, focus);
    const own = mirrors.length > 0 ? findings : one.findings.filter(({ id }) => id === trouble.id);
    return JSON.stringify([mirrors.map(({ status }) => status), own.map(({ id, severity }) => [id, severity])]);
  };
  return verdictIn(yield* diagnosing(part)) === verdictIn(report) ? part : snapshot;
}

export function* sceneOf(moment: Moment, trouble: Trouble): Steps<{ scene: Scene; snapshot: Snapshot }> {
  const { report } = moment;
  const mirror = shownMirror(trouble) ?? null;
  const { links, findings } = inFocus(report, focusOf(trouble));
  const shown = mirror ? findings : report.findings.filter(({ id }) => id === trouble.id);
  const names = [
    trouble.cluster,
    ...links.flatMap(({ cluster, target }) => [cluster, target.cluster]),
    ...shown.flatMap(({ fixes }) => fixes.flatMap(({ steps }) => steps.map(({ cluster }) => cluster))),
  ];
  const snapshot = yield* snapshotFor(moment, trouble);
  const scene: Scene = {
    finding: trouble.id,
    takenAt: report.takenAt,
    clusters: report.clusters.filter(({ name }) => names.includes(name)),
    links,
    mirror,
    hops: !mirror && links[0] ? linkTrafficHops(moment, links[0]) : [],
    findings: shown,
    snapshot: snapshot === moment.snapshot ? "whole" : "partial",
  };
  return { scene, snapshot: storable(snapshot) };
}
