import { expect, test } from "vitest";
import { fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

const AWS = "service.beta.kubernetes.io/aws-load-balancer";
const OCEAN = "service.beta.kubernetes.io/do-loadbalancer";
const PROXY = { [`${AWS}-proxy-protocol`]: "*" };

function annotated(annotations, pair = loadBalancerPair()) {
  Object.assign(pair.target.find("Service", "linkerd-gateway").metadata.annotations, annotations);
  return pair;
}

test.each([
  [PROXY, "add a PROXY header"],
  [{ [`${AWS}-ssl-cert`]: "arn:aws:acm:certificate/1" }, "terminate TLS"],
  [{ [`${AWS}-ssl-cert`]: "arn:aws:acm:certificate/1", [`${AWS}-ssl-ports`]: "mc-gateway" }, "terminate TLS"],
  [{ [`${AWS}-backend-protocol`]: "http" }, "speak HTTP"],
  [{ [`${OCEAN}-enable-proxy-protocol`]: "true" }, "add a PROXY header"],
  [{ [`${OCEAN}-tls-ports`]: "4143" }, "terminate TLS"],
  [{ "load-balancer.hetzner.cloud/uses-proxyprotocol": "true" }, "add a PROXY header"],
  [{ "load-balancer.hetzner.cloud/protocol": "https" }, "terminate TLS"],
  [{ "loadbalancer.openstack.org/proxy-protocol": "v2" }, "add a PROXY header"],
  [{ "service.beta.kubernetes.io/scw-loadbalancer-proxy-protocol-v2": "4143,4191" }, "add a PROXY header"],
])("%o asks it to %s", (annotations, does) => {
  expect(verdict(annotated(annotations))).toEqual([
    "untested",
    "warning balancer-alters-stream traffic:loadbalancer>gateway",
  ]);
  expect(reportOf(annotated(annotations)).findings[0].summary).toContain(does);
});

test("a probe makes it an error, or clears it", () => {
  expect(verdict(annotated(PROXY), { 4143: "reset", "east 31500": "passed" })).toEqual([
    "failing",
    "error balancer-alters-stream traffic:loadbalancer>gateway",
  ]);
  expect(verdict(annotated(PROXY), {})).toEqual(["working"]);
});

test("the fix keeps a list's other attributes", () => {
  const pair = annotated({
    [`${AWS}-target-group-attributes`]: "proxy_protocol_v2.enabled=true,stickiness.enabled=true",
  });
  expect(fixOf(reportOf(pair), "balancer-alters-stream")).toContain('-attributes":"stickiness.enabled=true"}');
});

test.each([
  { [`${AWS}-healthcheck-protocol`]: "http", [`${OCEAN}-healthcheck-protocol`]: "https" },
  { "service.beta.kubernetes.io/azure-load-balancer-health-probe-protocol": "http" },
  { [`${AWS}-backend-protocol`]: "tcp", [`${AWS}-ssl-ports`]: "4143" },
  { [`${AWS}-ssl-cert`]: "arn:aws:acm:certificate/1", [`${AWS}-ssl-ports`]: "443" },
  { [`${OCEAN}-tls-ports`]: "4143", [`${OCEAN}-tls-passthrough`]: "true", [`${OCEAN}-enable-proxy-protocol`]: "false" },
])("%o is fine", (annotations) => {
  expect(verdict(annotated(annotations))).toEqual(["untested"]);
});

test("a Link that dials the NodePorts does not meet the balancer", () => {
  expect(verdict(annotated(PROXY, nodePortPair()))).toEqual(["untested"]);
});
