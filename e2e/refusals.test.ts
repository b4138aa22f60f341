// Green is earned: each recording of real Linkerd, with one kind after another refused, and with only a Link's credentials.
import { expect, test } from "vitest";
import { unique } from "@/lib/collections";
import { LINK_READABLE_KINDS } from "@/lib/model/link-credentials";
import type { Snapshot } from "@/lib/model/snapshot";
import { replay, replays, statusOf } from "./mesh/replay";
import { refusing, seenWith } from "./scenarios/refusals";

function* partialViewsOf(snapshot: Snapshot): Generator<[string, Snapshot]> {
  for (const { name, objects } of snapshot.clusters)
    for (const kind of unique(objects.map(({ kind }) => kind)))
      yield [`${kind} in ${name}`, refusing(snapshot, name, kind)];
  yield ["all but a Link's credentials", seenWith(LINK_READABLE_KINDS, snapshot)];
}

/** Each way of calling that met a fault. */
const FAULTS = replays().flatMap(({ name, snapshot, truth }) =>
  unique(truth.requests.map(({ caller }) => caller))
    .map((caller) => ({
      name,
      caller,
      snapshot,
      failed: truth.requests.filter((request) => request.caller === caller && !request.ok),
      found: unique(replay(snapshot, caller).findings.map(({ code }) => code)),
    }))
    .filter(({ failed, found }) => failed.length + found.length > 0),
);

test.each(FAULTS)(
  "$name, called by $caller: a failed request is never working, and a lost finding is listed as not evaluated",
  ({ caller, snapshot, failed, found }) => {
    for (const [refused, partial] of partialViewsOf(snapshot)) {
      const report = replay(partial, caller);
      const green = failed.filter((request) => statusOf(report, request) === "working");
      expect.soft(green, `working without ${refused}`).toEqual([]);
      // Without a cluster's Services or Links nothing is judged, and its notice says so.
      if (report.clusters.some(({ state }) => state === "forbidden")) continue;
      const told = [...report.findings.map(({ code }) => code), ...report.notEvaluated.flatMap(({ codes }) => codes)];
      // Only the far side's proxies say that calls were rejected. Without them the same calls are told as failing.
      if (told.includes("calls-failing") && report.mirrors.some(({ calls }) => calls?.stops.length))
        told.push("calls-rejected");
      expect
        .soft(
          found.filter((code) => !told.includes(code)),
          `lost without ${refused}`,
        )
        .toEqual([]);
    }
  },
);
