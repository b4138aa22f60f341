import { expect, test } from "vitest";
import { diagnose } from "../verdict/diagnose";
import { readWhole } from "@/e2e/scenarios/edits";
import { linkedFleet, snapshotOfFleet } from "@/e2e/scenarios/linked-fleet";
import { deployment } from "@/e2e/scenarios/manifest";
import { RELAY_PAIRS } from "@/e2e/scenarios/relays";
import { focusOn, namespacesAlong } from "./focus";
import { pathObjects } from "./objects-read";
import { surroundingsIn } from "./surroundings";

const around = (snapshot, mirror) =>
  surroundingsIn([snapshot], focusOn(mirror, namespacesAlong(diagnose(snapshot).links)))(snapshot);

test("a mirror's surroundings give it the same objects, and leave out the other namespaces' mirrors", () => {
  const snapshot = snapshotOfFleet(linkedFleet({ names: ["a", "b", "c"], calls: () => true, exportsEach: 6 }));
  const whole = diagnose(snapshot);
  for (const mirror of whole.mirrors) {
    const near = diagnose(around(snapshot, mirror));
    expect(pathObjects(near, focusOn(mirror, []))).toEqual(pathObjects(whole, focusOn(mirror, [])));
    expect(near.mirrors).toEqual(whole.mirrors.filter(({ namespace }) => namespace === mirror.namespace));
    expect(near.unmirrored).toEqual([]);
  }
});

test.each(RELAY_PAIRS.map((make) => [make.name, make]))(
  "%s keeps its relay, and loses an unrelated application",
  (_, make) => {
    const pair = make();
    pair.target.add(deployment("batch", "reports", { name: "app", image: "reports", args: ["--nightly"] })).settle();
    const snapshot = readWhole(pair);
    const { mirrors } = diagnose(snapshot);
    const near = around(snapshot, mirrors[0]);
    expect(diagnose(near).mirrors).toEqual(mirrors);
    expect(near.clusters[1].objects.filter(({ metadata }) => metadata.namespace === "batch")).toEqual([]);
  },
);
