// Over the recordings of real Linkerd: whatever moves a mirror's verdict is named among its changes.
import fc from "fast-check";
import { expect, test } from "vitest";
import { finished } from "@/lib/steps";
import { changesSince } from "@/lib/history/changes";
import { focusOn, inFocus, namespacesAlong } from "@/lib/history/focus";
import { idOf } from "@/lib/model/mirror-id";
import { refOf } from "@/lib/model/objects";
import { diagnose } from "@/lib/verdict/diagnose";
import { readSnapshot } from "@/server/sources/snapshot-file";
import { recordings } from "./mesh/truth";

const OBJECTS_TRIED = 6;

function verdictOn(report, mirror) {
  const { mirrors, findings } = inFocus(report, focusOn(mirror, []));
  return JSON.stringify([mirrors.map(({ status }) => status), findings.map(({ id }) => id)]);
}

test("an object whose deletion changes a mirror's status or findings is listed", () => {
  let decisive = 0;
  for (const [seed, { name, snapshotFile }] of recordings().entries()) {
    const before = readSnapshot(snapshotFile);
    const report = diagnose(before);
    const all = before.clusters.flatMap(({ name, objects }) =>
      objects.filter(({ kind }) => kind !== "Lease").map((object) => ({ cluster: name, object })),
    );
    const tried = fc.sample(fc.constantFrom(...all), { seed, numRuns: OBJECTS_TRIED, unbiased: true });
    for (const { cluster, object } of tried) {
      const clusters = before.clusters.map((one) => ({ ...one, objects: one.objects.filter((own) => own !== object) }));
      const after = { ...before, clusters };
      const changed = diagnose(after);
      const mirror = report.mirrors.find((one) => verdictOn(report, one) !== verdictOn(changed, one));
      if (!mirror) continue;
      decisive++;
      expect
        .soft(
          finished(
            changesSince([before], after, focusOn(idOf(mirror), namespacesAlong([...report.links, ...changed.links]))),
          ).fields,
          `${name}: ${cluster} ${JSON.stringify(refOf(object))}`,
        )
        .toEqual([{ object: { cluster, ...refOf(object) }, field: "", before: "present", after: null }]);
    }
  }
  expect(decisive).toBeGreaterThan(50);
});
