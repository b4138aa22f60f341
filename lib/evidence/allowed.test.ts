import { expect, test } from "vitest";
import { AllowedTargets } from "./allowed";
import { planProbes } from "./plan";
import { editLink, probedSnapshot } from "@/e2e/scenarios/edits";
import { inletsPair, inletsProPair, inletsReport, loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

const REQUEST = {
  type: "request",
  cluster: "west",
  host: "podinfo-east.test.svc.cluster.local",
  port: 9898,
  path: "/",
  mirror: "test/podinfo-east",
};

function probersOf(snapshot, isMeshed = false) {
  return Object.fromEntries(
    snapshot.clusters.map((cluster) => [
      cluster.name,
      new AllowedTargets({ ...cluster, name: "this cluster" }, isMeshed),
    ]),
  );
}

test.each([nodePortPair, loadBalancerPair, inletsPair, inletsReport, inletsProPair])(
  "from its own cluster alone, a prober allows all that is planned: %o",
  (build) => {
    const snapshot = probedSnapshot(build());
    const probers = probersOf(snapshot);
    const { probes } = planProbes(snapshot);
    expect(probes.length).toBeGreaterThan(5);
    expect(probes.filter(({ target }) => !probers[target.cluster].has(target))).toEqual([]);
  },
);

test("it allows nothing next to that: no other host, port or path", () => {
  const snapshot = probedSnapshot(nodePortPair());
  const probers = probersOf(snapshot);
  const neighbours = planProbes(snapshot).probes.flatMap(({ target }) => [
    { ...target, host: "10.9.9.9" },
    { ...target, port: 22 },
    { ...target, type: "http", identity: undefined, path: "/env.json" },
    { ...target, type: "request", path: "/" },
  ]);
  expect(neighbours.filter((target) => probers[target.cluster].has(target))).toEqual([]);
});

test("only a meshed prober sends requests, and only to a mirror's own name and ports", () => {
  const snapshot = probedSnapshot(nodePortPair());
  const meshed = probersOf(snapshot, true).west;
  expect([meshed.has(REQUEST), probersOf(snapshot).west.has(REQUEST)]).toEqual([true, false]);
  const others = [
    { port: 22 },
    { host: "frontend.test.svc.cluster.local" },
    { host: "frontend.test.svc.cluster.local", port: 8080, mirror: "test/frontend" },
    { path: "/a\r\nb" },
  ];
  for (const other of others) expect(meshed.has({ ...REQUEST, ...other })).toBe(false);
  expect(meshed.has(planProbes(snapshot).probes[0].target)).toBe(false);
});

test("what is planned for a balancer with a host name is allowed too", () => {
  const pair = loadBalancerPair();
  pair.target.find("Service", "linkerd-gateway").status = { loadBalancer: { ingress: [{ hostname: "elb.example" }] } };
  const snapshot = probedSnapshot(
    editLink(pair, { gatewayAddress: "elb.example" }, { "elb.example": ["203.0.113.10"] }),
  );
  const probers = probersOf(snapshot);
  expect(planProbes(snapshot).probes.filter(({ target }) => !probers[target.cluster].has(target))).toEqual([]);
});
