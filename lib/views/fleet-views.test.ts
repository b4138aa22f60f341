import { describe, expect, test } from "vitest";
import { scale, snapshotOfPair } from "@/e2e/scenarios/edits";
import { linkedFleet, momentOf, snapshotOfFleet } from "@/e2e/scenarios/linked-fleet";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";
import { mirrorListView, WINDOW_ROWS } from "./mirror-list";
import { overviewView } from "./overview";
import { searchView } from "./search";

function hubOf(exportsEach: number) {
  const clusters = linkedFleet({ names: ["hub", "east", "west"], calls: (from) => from === 0, exportsEach });
  scale(clusters[2], "linkerd-gateway", 0);
  scale(clusters[1], "shop-app", 0);
  return momentOf(snapshotOfFleet(clusters));
}

const moment = hubOf(90);

describe("the overview", () => {
  test("counts mirrors, in all and by Link, and leads with the widest cause", () => {
    const { counts, links, causes } = overviewView(moment);
    expect(counts).toEqual({ failing: 120, untested: 60 });
    expect(links.map(({ target, lanes, mirrors }) => [target, lanes.traffic, mirrors])).toEqual([
      ["east", "degraded", { failing: 30, untested: 60 }],
      ["west", "failing", { failing: 90 }],
    ]);
    expect(causes.items[0]).toMatchObject({ code: "gateway-not-ready", mirrorCount: 90, shownOn: { page: "mirror" } });
  });

  test("does not grow with the number of mirrors", () => {
    const size = (exportsEach: number) =>
      JSON.stringify(
        overviewView(momentOf(snapshotOfFleet(linkedFleet({ names: ["a", "b"], calls: () => true, exportsEach })))),
      ).length;
    expect(size(300) - size(3)).toBeLessThan(100);
  });

  test("sends a cause that lies on no mirror to its Link's page", () => {
    const pair = loadBalancerPair();
    pair.source.remove("Service", "podinfo-east").settle();
    const [cause] = overviewView(momentOf(snapshotOfPair(pair))).causes.items;
    expect(cause).toMatchObject({ mirrorCount: 0, shownOn: { page: "link", cluster: "west", name: "east" } });
  });
});

describe("the list of mirrors", () => {
  test.each([
    [{}, 180],
    [{ status: "failing" }, 120],
    [{ cluster: "hub" }, 180],
    [{ cluster: "east" }, 90],
    [{ namespace: "shop" }, 60],
    [{ link: "hub/linkerd-multicluster/west" }, 90],
    [{ mode: "gateway" }, 180],
    [{ mode: "federated" }, 0],
    [{ cause: overviewView(moment).causes.items[0].id }, 90],
    [{ q: " API-7-east  search " }, 1],
    [{ status: "failing", cluster: "east", namespace: "billing" }, 0],
  ])("with %j has %i", (query, total) => expect(mirrorListView(moment, query).total).toBe(total));

  test.each([
    ["40", 40],
    ["9999", 180 - WINDOW_ROWS],
    ["-3", 0],
    ["x", 0],
  ])("asked to start at %s gives one full window from %i", (asked, expected) => {
    const { start, rows } = mirrorListView(moment, { start: asked });
    expect([start, rows.length]).toEqual([expected, WINDOW_ROWS]);
    expect(rows.filter(({ status }) => status === "failing")).toHaveLength(120 - expected);
  });
});

describe("the search", () => {
  test("gives a few of each kind, and says how many there are", () =>
    expect(searchView(moment, {}).groups.map(({ name, items, total }) => [name, items.length, total])).toEqual([
      ["Causes", 2, 2],
      ["Mirrors", 6, 180],
      ["Links", 2, 2],
      ["Clusters", 3, 3],
      ["Pages", 2, 2],
    ]));

  test("shows a Link as failing when its mirrors fail past its lanes", () =>
    expect(searchView(moment, { q: "link east" }).groups[0].items[0].state).toBe("failing"));

  test.each([
    ["api-1-west", { page: "mirror", name: "api-1-west" }],
    ["http://api-1-west.search.svc.cluster.local:8080/a", { page: "mirror", name: "api-1-west" }],
    ["West", { page: "overview", query: { cluster: "west" } }],
    ["link east", { page: "link", name: "east" }],
    ["gateway-not-ready", { page: "mirror", cluster: "hub" }],
    ["wall", { page: "wall" }],
  ])("for %s leads first to %j", (q, to) => expect(searchView(moment, { q }).groups[0].items[0].to).toMatchObject(to));
});

test("the list is filtered by a URL, an export's name or a gateway's address", () => {
  const gateway = moment.report.links[0].lanes.traffic.hops[0].in.address;
  const totals = ["http://api-1-west.search:8080/", "api-1.search", gateway].map(
    (q) => mirrorListView(moment, { q }).total,
  );
  expect(totals).toEqual([1, 2, 90]);
});

test("the mirror that an export would have had is found, and leads to its fix", () => {
  const pair = loadBalancerPair();
  pair.source.remove("Service", "podinfo-east").remove("Namespace", "test");
  const broken = momentOf(snapshotOfPair(pair));
  const [{ name, items }] = searchView(broken, { q: "podinfo-east.test.svc.cluster.local" }).groups;
  const finding = broken.report.unmirrored[0].findings[0];
  expect([name, typeof finding]).toEqual(["Exports with no mirror", "string"]);
  expect(items).toMatchObject([{ title: "test/podinfo", to: { page: "link", name: "east", query: { finding } } }]);
});
