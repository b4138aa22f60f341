import { expect, test } from "vitest";
import { findingsOf, markedLanes } from "../display/lanes";
import { editLink, reportOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { labelRoom } from "./label-room";
import { layOutPath } from "./path-layout";

test.each([700, 1400])("at a width of %d, labels keep clear of the wires that lead to and from branches", (width) => {
  const report = reportOf(editLink(nodePortPair(), { gatewayAddress: "192.168.111.6,192.0.2.1,192.0.2.2" }));
  const [link, mirror] = [report.links[0], report.mirrors[0]];
  const { edges } = layOutPath(markedLanes(link, mirror, findingsOf(report, mirror)), width);
  const fork = edges.find(({ from, to }) => to.y > from.y);
  const wire = fork.from.x + fork.from.width / 2;
  const room = labelRoom(fork, edges);
  expect([fork.label.x < wire, room.x > wire, room.x < fork.middle.x]).toEqual([true, true, true]);
  const join = edges.find(({ from, to }) => to.y < from.y);
  expect(labelRoom(join, edges)).toSatisfy(({ x, width }) => x + width < join.to.x + join.to.width / 2);
  expect(labelRoom(edges[0], edges)).toEqual(edges[0].label);
});
