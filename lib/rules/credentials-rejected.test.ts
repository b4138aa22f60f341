import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { fixOf, probedSnapshot, SAMPLE_TIME, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

function rejected(changes = {}, pair = loadBalancerPair(), beliefs = []) {
  const { name: pod } = pair.source.find("Pod", "controller-east").metadata;
  const rejection = {
    link: "west/linkerd-multicluster/east",
    pod,
    reason: "unauthorized",
    at: SAMPLE_TIME,
    ...changes,
  };
  return checkedReport({ ...probedSnapshot(pair), rejections: [rejection], beliefs });
}

test("a revoked token breaks the API lane alone, and the fix applies only new Secrets", () => {
  const report = rejected();
  expect(verdictOf(report)).toEqual(["working", "warning credentials-rejected api:client>service"]);
  expect(report.findings[0]).toMatchObject({ basis: "measured", measuredFrom: "the controller's log" });
  expect(fixOf(report, "credentials-rejected")).toMatch(
    /link-gen .*--service-account-name=linkerd-remote-access-west --api-server-address=https:\/\/192.168.111.6:6443 .* \| sed /,
  );
});

test("the gateway then flaps between alive and dead, which degrades nothing", () => {
  const dead = { link: "west/linkerd-multicluster/east", alive: false, latencyMs: null, at: SAMPLE_TIME };
  expect(rejected({}, loadBalancerPair(), [dead]).mirrors[0].status).toBe("working");
});

test("it is an error if nothing is mirrored", () => {
  const pair = loadBalancerPair();
  pair.source.remove("Service", "podinfo-east");
  expect(verdictOf(rejected({}, pair))).toEqual(["error credentials-rejected traffic:client>mirror"]);
});

test("a certificate error gets no new token, which would not help", () => {
  expect(fixOf(rejected({ reason: "untrusted" }), "credentials-rejected")).not.toContain("allow");
});

test("nor does a Link whose Secret was not read, or has a name of its own", () => {
  const [unread, renamed] = [loadBalancerPair(), loadBalancerPair()];
  unread.source.remove("Secret");
  renamed.source.find("Secret", "cluster-credentials-east").metadata.name = "own";
  renamed.source.find("Link", "east").spec.clusterCredentialsSecret = "own";
  for (const pair of [unread, renamed])
    expect(fixOf(rejected({}, pair), "credentials-rejected")).not.toContain("allow");
});

test.each([{ pod: "controller-east-former" }, { at: "2026-09-01T11:50:00.000Z" }])("%o no longer counts", (changes) => {
  expect(verdictOf(rejected(changes))).toEqual(["working"]);
});

test("a management proxy's address is suspected only while nothing is mirrored", () => {
  const pair = loadBalancerPair();
  pair.source.find("Secret", "cluster-credentials-east").data.kubeconfig = btoa(
    'clusters: [{cluster: {server: "https://rancher.example.com/k8s/clusters/c-1"}}]',
  );
  expect(verdict(pair)).toEqual(["untested"]);
  pair.source.remove("Service", "podinfo-east");
  expect(verdict(pair)).toContain("warning credentials-rejected api:client>service");
});
