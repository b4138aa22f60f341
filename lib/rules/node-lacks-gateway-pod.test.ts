import { expect, test } from "vitest";
import { editLink, editService, verdict } from "@/e2e/scenarios/edits";
import { loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

const EDGE = "node-lacks-gateway-pod traffic:nodeport>gateway";

/** The gateway runs on 192.168.111.10. */
function local(gatewayAddress, pair = nodePortPair()) {
  editService(pair.target, "linkerd-gateway", { externalTrafficPolicy: "Local" });
  return editLink(pair, { gatewayAddress });
}

test("the only listed node has no gateway pod", () => {
  expect(verdict(local("192.168.111.6"))).toEqual(["failing", `error ${EDGE}`]);
});

test("one of two listed nodes has none", () => {
  expect(verdict(local("192.168.111.6,192.168.111.10"))).toEqual(["degraded", `warning ${EDGE}`]);
});

test("a hosting node is fine, and so is a balancer, which checks its nodes", () => {
  expect(verdict(local("192.168.111.10"))).toEqual(["untested"]);
  expect(verdict(local("203.0.113.10", loadBalancerPair()))).toEqual(["untested"]);
});
