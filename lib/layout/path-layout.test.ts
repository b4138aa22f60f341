import { expect, test } from "vitest";
import { findingsOf, linkOf, markedLanes } from "../report/lanes";
import { layOutPath } from "./path-layout";
import { reportOf } from "../scenarios/edits";
import { inletsPair, inletsProPair, inletsReport, nodePortReport } from "../scenarios/pairs";

function layoutOf(pair, width = 1392) {
  const report = reportOf(pair);
  const [mirror] = report.mirrors;
  return layOutPath(markedLanes(linkOf(report, mirror), mirror, findingsOf(report, mirror)), width);
}

const places = ({ hops }) => hops.map(({ id, x, y }) => [id, x, y]);

test("a ten-hop path fits a 1440-pixel window, in a band per cluster", () => {
  const layout = layoutOf(inletsReport());
  expect(layout.width).toBeLessThanOrEqual(1392);
  expect(layout.bands.map(({ cluster }) => cluster)).toEqual(["hcloud", "home"]);
});

test("an outside server gets a band between", () => {
  expect(layoutOf(inletsProPair()).bands.map(({ cluster }) => cluster)).toEqual(["hcloud", null, "home"]);
});

test("findings move nothing", () => {
  expect(places(layoutOf(inletsReport({ externalName: false })))).toEqual(places(layoutOf(inletsPair())));
});

test.each([inletsReport, inletsProPair, nodePortReport, () => ({ source: inletsReport().source })])(
  "every edge points right, and every hop is in its cluster's band: %#",
  (build) => {
    const { edges, hops, bands } = layoutOf(build(), 600);
    for (const { from, to } of edges) expect(to.x).toBeGreaterThan(from.x + from.width);
    for (const { x, hop } of hops)
      expect(bands.find((band) => band.x <= x && x < band.x + band.width).cluster).toBe(hop.cluster);
  },
);
