import { expect, test } from "vitest";
import { fixOf, probedSnapshot, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

const FINDING = "warning api-unreachable api:client>service";

test("an API server that does not answer marks only the API lane", () => {
  const report = reportOf(nodePortPair(), { 6443: "timed-out" });
  expect(verdictOf(report)).toEqual(["working", FINDING]);
  expect(report.links[0].lanes.api.status).toBe("failing");
});

test("loopback in the credentials needs no probe, and gets none", () => {
  const pair = nodePortPair();
  pair.source.find("Secret", "cluster-credentials-east").data.kubeconfig = btoa(
    'clusters: [{cluster: {server: "https://127.0.0.1:6443"}}]',
  );
  expect(verdict(pair)).toEqual(["untested", FINDING]);
  expect(probedSnapshot(pair).probes.filter(({ target }) => target.host === "127.0.0.1")).toEqual([]);
});

test("one that answers is working, and credentials that were not read raise nothing", () => {
  const pair = nodePortPair();
  expect(reportOf(pair, {}).links[0].lanes.api.status).toBe("working");
  pair.source.remove("Secret");
  expect(verdict(pair, { 6443: "timed-out" })).toEqual(["working"]);
});

test("loopback credentials are made anew for the address on which the target's API server listens", () => {
  const pair = nodePortPair();
  pair.source.find("Secret", "cluster-credentials-east").data.kubeconfig = btoa(
    'clusters: [{cluster: {server: "https://127.0.0.1:6443"}}]',
  );
  pair.target.add({
    apiVersion: "v1",
    kind: "Endpoints",
    metadata: { name: "kubernetes", namespace: "default" },
    subsets: [{ addresses: [{ ip: "172.18.0.4" }], ports: [{ name: "https", port: 6443 }] }],
  });
  expect(fixOf(reportOf(pair), "api-unreachable")).toContain("--api-server-address=https://172.18.0.4:6443");
});
