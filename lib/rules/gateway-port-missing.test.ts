import { expect, test } from "vitest";
import { fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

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

test("callers keep a connection to the wrong port, so only that fix restarts the gateway", () => {
  const fixFor = (edit) => fixOf(reportOf(withPorts(loadBalancerPair(), edit)), "gateway-port-missing");
  expect(fixFor(([data]) => (data.targetPort = 4191))).toMatch(/rollout restart deployment\/linkerd-gateway$/);
  expect(fixFor((ports) => ports.shift())).not.toContain("restart");
});

test("ports with other names are fine", () => {
  expect(verdict(withPorts(nodePortPair(), (ports) => ports.forEach((port) => (port.name = `p${port.port}`))))).toEqual(
    ["untested"],
  );
});
