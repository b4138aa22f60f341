import { expect, test } from "vitest";
import { editLink, editService, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

function pending() {
  const pair = loadBalancerPair();
  pair.target.find("Service", "linkerd-gateway").status = {};
  return pair;
}

test("a balancer with no address is a warning, and an error once a probe fails", () => {
  expect(verdict(pending())).toEqual(["unknown", "warning gateway-no-address traffic:endpoints>external"]);
  expect(verdict(pending(), { 4143: "timed-out", 4191: "timed-out" })).toEqual([
    "failing",
    "error gateway-no-address traffic:endpoints>external",
  ]);
});

test("it is no fault when the Link goes through the NodePorts", () => {
  const pair = nodePortPair();
  editService(pair.target, "linkerd-gateway", { type: "LoadBalancer" });
  expect(verdict(pair)).toEqual(["untested"]);
});

test("a Link to a node, after the Service lost its NodePorts", () => {
  const pair = nodePortPair();
  editService(pair.target, "linkerd-gateway", {
    type: "ClusterIP",
    ports: [
      { name: "mc-gateway", port: 4143 },
      { name: "mc-probe", port: 4191 },
    ],
  });
  expect(verdict(pair)).toEqual(["unknown", "warning gateway-no-address traffic:endpoints>external"]);
});

test("a gateway that answers on the probe port is not without an address", () => {
  expect(verdict(pending(), { 4143: "timed-out" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>external",
  ]);
});

test("a pending balancer with no Link to it is a warning only where something is exported", () => {
  const { target } = pending();
  expect(verdict({ source: target })).toEqual(["warning gateway-no-address traffic:endpoints>loadbalancer"]);
  expect(verdict({ source: target.remove("Service", "podinfo") })).toEqual([]);
});

test("a Link to a node on the Service's own ports gets that node as an external IP", () => {
  const pair = editLink(nodePortPair(), { gatewayPort: "4143", probeSpec: { path: "/ready", port: "4191" } });
  const ports = [
    { name: "mc-gateway", port: 4143 },
    { name: "mc-probe", port: 4191 },
  ];
  editService(pair.target, "linkerd-gateway", { type: "ClusterIP", ports });
  const externalIPs = [pair.source.find("Link", "east").spec.gatewayAddress];
  expect(fixOf(reportOf(pair), "gateway-no-address")).toContain(JSON.stringify({ externalIPs }));
});
