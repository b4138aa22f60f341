import { expect, test } from "vitest";
import { fixOf, reportOf, SAMPLE_TIME, verdict } from "@/e2e/scenarios/edits";
import { federatedPair } from "@/e2e/scenarios/modes";

const WARNS = ["untested", "warning federated-member-absent traffic:mirror>service"];
const LOCAL = "multicluster.linkerd.io/local-discovery";

test("a labelled Service that the annotation lacks is listed, and its controller restarted", () => {
  const report = reportOf(federatedPair(""));
  expect(verdict(federatedPair(""))).toEqual(WARNS);
  expect(report.unmirrored).toMatchObject([{ cluster: "east", mirror: { name: "podinfo-federated" } }]);
  expect(report.mirrors[0].findings).toHaveLength(1);
  expect(fixOf(report, "federated-member-absent")).toContain("rollout restart deployment/controller-east");
});

test("a headless one needs a ClusterIP", () => {
  const pair = federatedPair("");
  pair.target.find("Service", "podinfo").spec.clusterIP = "None";
  expect(reportOf(pair).findings).toMatchObject([{ fixes: [{ title: "Give the member a ClusterIP" }] }]);
});

test("the local member can be left out too", () => {
  const pair = federatedPair();
  delete pair.source.find("Service", "podinfo-federated").metadata.annotations[LOCAL];
  expect(verdict(pair)).toEqual(WARNS);
  pair.source.remove("Service", "podinfo");
  expect(verdict(pair), "with no member in the source").toEqual(["untested"]);
});

test("with no federated Service at all, the Link mirrors nothing", () => {
  const pair = federatedPair();
  pair.source.remove("Service", "podinfo-federated");
  expect(verdict(pair)).toEqual(["error federated-member-absent traffic:client>mirror"]);
});

test("a member that was made this minute is not missed yet", () => {
  const pair = federatedPair("");
  pair.target.find("Service", "podinfo").metadata.creationTimestamp = SAMPLE_TIME;
  expect(verdict(pair)).toEqual(["untested"]);
});
