import { expect, test } from "vitest";
import { editLink, editService, fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { service } from "@/e2e/scenarios/manifest";
import { loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

const probeSpec = (port) => ({ path: "/ready", port });

test.each([
  ["the Service's ports", "4143", "4191"],
  ["swapped NodePorts", "31501", "31500"],
])("%s on a node's address are one finding", (_, gatewayPort, probePort) => {
  const pair = editLink(nodePortPair(), { gatewayPort, probeSpec: probeSpec(probePort) });
  editService(pair.source, "probe-east", { ports: [{ name: "mc-probe", port: Number(probePort) }] });
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual(["failing", "error link-port-wrong traffic:endpoints>nodeport"]);
  expect(fixOf(report, "link-port-wrong")).toContain('{"gatewayPort":"31500","probeSpec":{"port":"31501"}}');
});

test("a reassigned probe NodePort leaves traffic flowing", () => {
  const pair = nodePortPair();
  pair.target.find("Service", "linkerd-gateway").spec.ports[1].nodePort = 30001;
  expect(verdict(pair)).toEqual(["degraded", "warning link-port-wrong probe:endpoints>nodeport"]);
});

test("a NodePort on a balancer's address", () => {
  expect(verdict(editLink(loadBalancerPair(), { gatewayPort: "31500" }))).toEqual([
    "failing",
    "error link-port-wrong traffic:endpoints>loadbalancer",
  ]);
});

test("a refused probe confirms it without a second finding, and a handshake that passes outranks it", () => {
  const pair = editLink(nodePortPair(), { gatewayPort: "4143" });
  expect(reportOf(pair, { 4143: "refused" }).findings).toMatchObject([
    { code: "link-port-wrong", basis: "measured", measuredFrom: "a pod" },
  ]);
  expect(verdict(pair, {})).toEqual(["working", "warning link-port-wrong traffic:endpoints>nodeport"]);
});

test("a port that another Service holds may be a relay", () => {
  const pair = editLink(nodePortPair(), { gatewayPort: "30443" });
  pair.target.add(service("edge", "proxy", { type: "NodePort", ports: [{ port: 443, nodePort: 30443 }] }));
  expect(verdict(pair)).toEqual(["unknown", "warning link-port-wrong traffic:endpoints>relay"]);
  expect(verdict(pair, {})).toEqual(["working"]);
});

test("where the balancer's address is a node's, either port is fine", () => {
  const pair = nodePortPair();
  pair.target.find("Service", "linkerd-gateway").status = { loadBalancer: { ingress: [{ ip: "192.168.111.6" }] } };
  expect(verdict(pair)).toEqual(["untested"]);
  expect(verdict(editLink(pair, { gatewayPort: "4143" }))).toEqual(["untested"]);
});

test("where another address needs the Link's port, the odd one is taken out", () => {
  const report = reportOf(editLink(loadBalancerPair(), { gatewayAddress: "203.0.113.10,192.168.111.6" }));
  expect(verdictOf(report)).toEqual(["degraded", "warning link-port-wrong traffic:endpoints>nodeport"]);
  expect(fixOf(report, "link-port-wrong")).toContain('{"spec":{"gatewayAddress":"203.0.113.10"}}');
});
