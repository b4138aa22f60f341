import { expect, test } from "vitest";
import { findingsOf, linkOf, markedLanes } from "../display/lanes";
import { layOutPath } from "./path-layout";
import { editLink, reportOf } from "@/e2e/scenarios/edits";
import { federatedPair } from "@/e2e/scenarios/modes";
import { RELAY_PAIRS } from "@/e2e/scenarios/relays";
import { inletsPair, inletsProPair, inletsReport, nodePortPair, nodePortReport } from "@/e2e/scenarios/pairs";

function layoutOf(pair, width = 1392, outcomes = undefined) {
  const report = reportOf(pair, outcomes);
  const mirror = report.mirrors.at(-1);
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

const withAddresses = (...ends) =>
  editLink(nodePortPair(), { gatewayAddress: ends.map((end) => `192.168.111.${end}`).join(",") });

test.each([
  inletsReport,
  inletsProPair,
  nodePortReport,
  () => ({ source: inletsReport().source }),
  () => withAddresses(6, 99, 10),
  () => withAddresses(1, 6),
  () => federatedPair("podinfo@east,podinfo@gone"),
  ...RELAY_PAIRS,
])("every edge points right, and every hop has a name and a place of its own in its cluster's band: %#", (build) => {
  const { edges, hops, bands } = layoutOf(build(), 600);
  for (const { from, to } of edges) expect(to.x).toBeGreaterThan(from.x + from.width);
  for (const { x, y, hop } of hops) {
    const band = bands.find((one) => one.x <= x && x < one.x + one.width && one.y <= y && y < one.y + one.height);
    expect(band.cluster).toBe(hop.cluster);
  }
  expect(new Set([...hops, ...edges].map(({ id }) => id)).size).toBe(hops.length + edges.length);
  expect(new Set(hops.map(({ x, y }) => `${x} ${y}`)).size).toBe(hops.length);
});

test("a branch that breaks moves nothing", () => {
  const [well, broken] = [{}, { "192.168.111.10:31500": "refused" }].map((outcomes) =>
    layoutOf(withAddresses(6, 10), 1392, outcomes),
  );
  expect(places(broken)).toEqual(places(well));
});

test("of many addresses, a broken one is drawn and the rest are named", () => {
  const { hops, leftOut } = layoutOf(withAddresses(21, 22, 23, 24, 25, 26), 1392, {
    "192.168.111.26:31500": "refused",
  });
  expect(hops.map(({ id }) => id)).toContain("traffic:external@192.168.111.26");
  expect(leftOut.map(({ name }) => name)).toEqual(["192.168.111.24", "192.168.111.25"]);
});
