import { expect, test } from "vitest";
import { nearReport, sent } from "@/e2e/scenarios/calls";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";
import { edgeTrafficText, trafficOnEdges } from "../display/calls";
import { trafficMapOf } from "./traffic-map";

const report = (responses) => nearReport(loadBalancerPair(), sent(responses, { latency: { sumMs: 360, count: 30 } }));

test("a workload, its mirror and the cluster behind it", () => {
  const { nodes, edges } = trafficMapOf(report({ 200: 21, 502: 9 }));
  expect(nodes.map(({ column, title }) => `${column} ${title}`)).toEqual([
    "workload test/frontend",
    "mirror test/podinfo-east",
    "cluster east",
  ]);
  expect(edges).toMatchObject([0, 1].map(() => ({ status: "degraded", callsPerSecond: 10, failedPerSecond: 3 })));
});

test("clusters stand in the order of their mirrors", () => {
  const healthy = report({ 200: 30 });
  const to = (name, link) => ({ ...healthy.mirrors[0], name, link, linkId: null });
  const { nodes } = trafficMapOf({ ...healthy, mirrors: [to("api", "west"), to("web", "east")] });
  expect(nodes.slice(1).map(({ title }) => title)).toEqual(["test/api", "test/web", "west", "east"]);
});

test("on a fleet it stays small, loses no call, and leaves what fails on its own", () => {
  const [healthy, broken] = [report({ 200: 30 }), report({ 502: 30 })];
  const mirrors = Array.from({ length: 3000 }, (_, index) => {
    const [mirror] = (index === 1234 ? broken : healthy).mirrors;
    const namespace = `team-${index % 60}`;
    return {
      ...mirror,
      namespace,
      name: `api-${index}`,
      callers: [{ ...mirror.callers[0], namespace, name: `web-${index % 300}` }],
    };
  });
  const { nodes, edges } = trafficMapOf({ ...healthy, mirrors });
  expect(nodes).toHaveLength(21);
  expect(nodes.filter(({ status }) => status === "failing").map(({ title }) => title)).toEqual(["team-34/api-1234"]);
  expect(edges.reduce((sum, edge) => sum + edge.callsPerSecond, 0) / 60_000).toBeCloseTo(1, 2);
});

test.each([
  [{ 502: 30 }, ["10/s · 100% stop here", "no calls"]],
  [{ 200: 21, 502: 9 }, ["10/s · 30% stop here", "7/s · 100% · 12 ms"]],
  [{ 200: 21, 500: 9 }, ["10/s · 100% · 12 ms", "10/s · 30% app errors"]],
])("the last two edges of a path with the answers %j", (responses, texts) => {
  const [{ hops, calls }] = report(responses).mirrors;
  expect([...trafficOnEdges(hops, calls).values()].map(edgeTrafficText).slice(-2)).toEqual(texts);
});
