import { expect, test } from "vitest";
import { MIRROR, STATES } from "@/e2e/scenarios/watcher";
import { diagnose } from "@/lib/verdict/diagnose";
import { oneMirror } from "./mirror";

test("a mirror is not found only where Services were read", () => {
  const [west, east] = STATES.wrongPort.clusters;
  const blind = { ...west, objects: [], reads: { ...west.reads, Service: { state: "forbidden" } } };
  const report = diagnose(STATES.wrongPort);
  expect([
    oneMirror(report, MIRROR).value.mirrors[0].status,
    oneMirror(report, { ...MIRROR, name: "other" }).status,
    oneMirror(report, { ...MIRROR, cluster: "other" }).status,
    oneMirror(diagnose({ ...STATES.wrongPort, clusters: [blind, east] }), MIRROR).status,
  ]).toEqual(["failing", 404, 404, 503]);
});
