import { expect, test } from "vitest";
import { editLink, fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

const EDGE = "link-address-differs traffic:endpoints>external";

function behind(ingress, gatewayAddress, dns?) {
  const pair = loadBalancerPair();
  pair.target.find("Service", "linkerd-gateway").status = { loadBalancer: { ingress: [ingress] } };
  return editLink(pair, { gatewayAddress }, dns);
}

test("an address that is not the balancer's is a warning until a probe says more", () => {
  const pair = behind({ ip: "203.0.113.99" }, "203.0.113.10");
  expect(verdict(pair)).toEqual(["unknown", `warning ${EDGE}`]);
  expect(fixOf(reportOf(pair), "link-address-differs")).toContain('{"gatewayAddress":"203.0.113.99"}');
  expect(verdict(pair, { 4143: "timed-out", 4191: "timed-out" })).toEqual(["failing", `error ${EDGE}`]);
  expect(verdict(pair, {})).toEqual(["working"]);
});

test("one stale node of two is taken out", () => {
  const report = reportOf(editLink(nodePortPair(), { gatewayAddress: "192.168.111.6,192.168.111.99" }), {
    "192.168.111.99:31500": "timed-out",
    "192.168.111.99:31501": "timed-out",
  });
  expect(verdictOf(report)).toEqual(["degraded", `warning ${EDGE}`]);
  expect(fixOf(report, "link-address-differs")).toContain('{"gatewayAddress":"192.168.111.6"}');
});

test("a balancer's former host name", () => {
  const pair = behind({ hostname: "new.eu-west-1.elb.amazonaws.com" }, "old.eu-west-1.elb.amazonaws.com", {
    "old.eu-west-1.elb.amazonaws.com": ["203.0.113.5"],
  });
  expect(verdict(pair)).toEqual(["unknown", `warning ${EDGE}`]);
});

test("a balancer's host name, and an alias of its IP, are fine", () => {
  expect(
    verdict(
      behind({ hostname: "a.elb.example.com" }, "a.elb.example.com", {
        "a.elb.example.com": ["203.0.113.5", "203.0.113.6"],
      }),
    ),
  ).toEqual(["untested"]);
  expect(verdict(behind({ ip: "203.0.113.10" }, "east.example.org", { "east.example.org": ["203.0.113.10"] }))).toEqual(
    ["untested"],
  );
});

test("a name that may be an alias of the balancer's is unknown, with no finding", () => {
  expect(
    verdict(
      behind({ hostname: "a.elb.example.com" }, "east.elb.example.com", { "east.elb.example.com": ["203.0.113.5"] }),
    ),
  ).toEqual(["unknown"]);
});

test("the target's own ClusterIP is no address for another cluster", () => {
  const pair = loadBalancerPair();
  const gatewayAddress = pair.target.find("Service", "linkerd-gateway").spec.clusterIP;
  expect(verdict(editLink(pair, { gatewayAddress }))).toEqual(["unknown", `warning ${EDGE}`]);
});

test("once the gateway is seen behind NAT, a failure there is not blamed on the address", () => {
  const pair = behind({ ip: "203.0.113.10" }, "198.51.100.9");
  expect(verdict(pair, { 4143: "expired" })).toEqual(["failing", "error certificate-expired traffic:external>gateway"]);
  expect(verdict(pair, { 4143: "timed-out" })).toEqual(["failing", "error network-blocked traffic:endpoints>external"]);
});

test("a name with one stale IP is replaced, not removed", () => {
  const pair = behind({ ip: "203.0.113.10" }, "a.example", { "a.example": ["203.0.113.10", "203.0.113.11"] });
  expect(reportOf(pair).findings[0].summary).toContain("203.0.113.11");
  expect(fixOf(reportOf(pair), "link-address-differs")).toContain('{"gatewayAddress":"203.0.113.10"}');
});
