// The evidence that an incident keeps of one finding.
import { sumOf } from "../collections";
import { inFocus, type Focus } from "../history/focus";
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

export interface Taken {
  scene: Scene;
  snapshot: Snapshot;
}

function verdictIn(report: Report, focus: Focus, finding: string): string {
  const { mirrors, findings } = inFocus(report, focus);
  const own = mirrors.length > 0 ? findings : report.findings.filter(({ id }) => id === finding);
  return JSON.stringify([mirrors.map(({ status }) => status), own.map(({ id, severity }) => [id, severity])]);
}

/** Cuts the snapshot down, if what is left gives the same verdict. */
function* withSnapshot(scene: Omit<Scene, "snapshot">, whole: Snapshot, focus: Focus, verdict: string): Steps<Taken> {
  if (sumOf(whole.clusters, ({ objects }) => objects.length) > MOST_OBJECTS_KEPT_WHOLE) {
    const part = surroundingsIn([whole], focus)(whole);
    if (verdictIn(yield* diagnosing(part), focus, scene.finding) === verdict)
      return { scene: { ...scene, snapshot: "partial" }, snapshot: storable(part) };
  }
  return { scene: { ...scene, snapshot: "whole" }, snapshot: storable(whole) };
}

/** It takes its part of the report at once, so that steps which wait hold no whole report in memory. */
export function sceneOf(moment: Moment, trouble: Trouble): Steps<Taken> {
  const { report } = moment;
  const mirror = shownMirror(trouble) ?? null;
  const focus = focusOf(trouble);
  const { links, findings } = inFocus(report, focus);
  const shown = mirror ? findings : report.findings.filter(({ id }) => id === trouble.id);
  const names = [
    trouble.cluster,
    ...links.flatMap(({ cluster, target }) => [cluster, target.cluster]),
    ...shown.flatMap(({ fixes }) => fixes.flatMap(({ steps }) => steps.map(({ cluster }) => cluster))),
  ];
  const scene = {
    finding: trouble.id,
    takenAt: report.takenAt,
    clusters: report.clusters.filter(({ name }) => names.includes(name)),
    links,
    mirror,
    hops: !mirror && links[0] ? linkTrafficHops(moment, links[0]) : [],
    findings: shown,
  };
  return withSnapshot(scene, moment.snapshot, focus, verdictIn(report, focus, trouble.id));
}
