import { expect, test } from "vitest";
import { diagnose } from "../verdict/diagnose";
import { linkedFleet, snapshotOfFleet } from "@/e2e/scenarios/linked-fleet";
import { pathObjects } from "./path-objects";
import { surroundingsOf } from "./surroundings";

test("a mirror's surroundings give it the same objects, and leave out the other namespaces' mirrors", () => {
  const snapshot = snapshotOfFleet(linkedFleet({ names: ["a", "b", "c"], calls: () => true, exportsEach: 6 }));
  const whole = diagnose(snapshot);
  for (const mirror of whole.mirrors) {
    const near = diagnose(surroundingsOf(snapshot, mirror));
    expect(pathObjects([near], mirror)).toEqual(pathObjects([whole], mirror));
    expect(near.mirrors).toEqual(whole.mirrors.filter(({ namespace }) => namespace === mirror.namespace));
    expect(near.unmirrored).toEqual([]);
  }
});
