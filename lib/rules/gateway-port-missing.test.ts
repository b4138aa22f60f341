import { expect, test } from "vitest";
import { verdict } from "../scenarios/edits";
import { loadBalancerPair, nodePortPair } from "../scenarios/pairs";

function withPorts(pair, edit) {
  edit(pair.target.find("Service", "linkerd-gateway").spec.ports);
  return pair;
}

test.each([
  ["gone", (ports) => ports.shift()],
  ["UDP", ([data]) => (data.protocol = "UDP")],
  ["swapped with the probe's", ([data, probe]) => ([data.targetPort, probe.targetPort] = [4191, 4143])],
])("a data port that is %s", (_, edit) => {
  expect(verdict(withPorts(loadBalancerPair(), edit))).toEqual([
    "failing",
    "error gateway-port-missing traffic:loadbalancer>gateway",
  ]);
  expect(verdict(withPorts(nodePortPair(), edit))).toEqual([
    "failing",
    "error gateway-port-missing traffic:nodeport>gateway",
  ]);
});

test("ports with other names are fine", () => {
  expect(verdict(withPorts(nodePortPair(), (ports) => ports.forEach((port) => (port.name = `p${port.port}`))))).toEqual(
    ["untested"],
  );
});
