import { expect, test } from "vitest";
import { editLink, editService, fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { inletsPair, inletsReport, loadBalancerPair } from "@/e2e/scenarios/pairs";

const FINDING = "warning address-is-cluster-ip traffic:endpoints>tunnel-service";

test("a Link that names a ClusterIP Service gets a headless twin and the pod's ports", () => {
  const report = reportOf(inletsReport());
  expect(verdictOf(report)).toContain(FINDING);
  const fix = fixOf(report, "address-is-cluster-ip");
  expect(fix).toContain("clusterIP: None");
  expect(fix).toContain(
    '"gatewayAddress":"linkerd-tunnel-data-headless.inlets.svc.cluster.local","gatewayPort":"6143","probeSpec":{"port":"6191"}',
  );
});

test("the ClusterIP itself counts as the name does", () => {
  const pair = inletsPair();
  editService(pair.source, "linkerd-tunnel-data", { clusterIP: "10.43.9.9" });
  expect(verdict(editLink(pair, { gatewayAddress: "10.43.9.9" }))).toEqual(["untested", FINDING]);
});

test("a probe through kube-proxy fails, which degrades the mirror only if no meshed caller is in sight", () => {
  const pair = inletsPair();
  editService(pair.source, "linkerd-tunnel-data", { clusterIP: "10.43.9.9" });
  expect(verdict(pair, { 9898: "timed-out" })).toEqual(["working", FINDING]);
  pair.source.remove("Pod", "frontend");
  expect(verdict(pair, { 9898: "timed-out" })).toEqual(["degraded", FINDING]);
});

test("a headless Service is fine", () => {
  expect(verdict(inletsPair())).toEqual(["untested"]);
});

test("an address in the Service range that is no ClusterIP is fine", () => {
  const pair = loadBalancerPair();
  pair.target.find("Service", "linkerd-gateway").status = { loadBalancer: { ingress: [{ ip: "10.43.200.1" }] } };
  expect(verdict(editLink(pair, { gatewayAddress: "10.43.200.1" }))).toEqual(["untested"]);
});

test("a Service that selects no pods can have no twin, so the Link gets its Endpoints", () => {
  const pair = inletsPair();
  editService(pair.source, "linkerd-tunnel-data", { clusterIP: "10.43.9.9" });
  delete pair.source.find("Service", "linkerd-tunnel-data").spec.selector;
  const [{ ip }] = pair.source.find("Endpoints", "linkerd-tunnel-data").subsets[0].addresses;
  expect(fixOf(reportOf(pair), "address-is-cluster-ip")).toContain(`{"gatewayAddress":"${ip}"`);
});
