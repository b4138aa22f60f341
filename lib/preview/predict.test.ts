import { describe, expect, test } from "vitest";
import { ClusterView } from "../cluster/view";
import { diagnose } from "../verdict/diagnose";
import { fix, jsonPatch, mergePatch, restart, step } from "../fixes/steps";
import type { Snapshot } from "../model/snapshot";
import type { Step } from "../model/report";
import { MULTICLUSTER } from "@/e2e/scenarios/cluster";
import { crash, editLink, probedSnapshot, scale, snapshotOfPair, verdictOf } from "@/e2e/scenarios/edits";
import { inletsReport, loadBalancerPair, nodePortPair, nodePortReport } from "@/e2e/scenarios/pairs";
import { predict, type Prediction } from "./predict";

const GATEWAY = { kind: "Deployment", namespace: MULTICLUSTER, name: "linkerd-gateway" };
const LINK = { kind: "Link", namespace: MULTICLUSTER, name: "east" };

function afterFix(snapshot: Snapshot, code: string): Prediction {
  const { id, fixes } = diagnose(snapshot).findings.find((finding) => finding.code === code);
  return predict(snapshot, id, fixes[0]);
}

function afterStep(snapshot: Snapshot, make: (source: ClusterView, target: ClusterView) => Step, id = ""): Prediction {
  const [source, target] = snapshot.clusters.map((cluster) => new ClusterView(cluster));
  return predict(snapshot, id, fix("", "", [{ steps: [make(source, target)] }]));
}

const codesOf = ({ report }: Prediction): string[] => report.findings.map(({ code }) => code);
const decisive = ({ unknowns }: Prediction): string[] =>
  unknowns.filter((one) => one.isDecisive).map(({ text }) => text);

describe("controllers", () => {
  test("rewrite the Endpoints from an edited Link, and other objects are shared", () => {
    const snapshot = snapshotOfPair(editLink(nodePortPair(), { gatewayPort: "30999" }));
    const { report, revisions, snapshot: after } = afterFix(snapshot, "link-port-wrong");
    expect(verdictOf(report)).toEqual(["untested"]);
    expect(revisions).toMatchObject([
      { author: "fix", subject: { kind: "Link" } },
      { author: "controllers", subject: { kind: "Endpoints", metadata: { name: "podinfo-east" } } },
    ]);
    expect(after.clusters[0].objects.filter((one) => !snapshot.clusters[0].objects.includes(one))).toHaveLength(2);
    expect(after.clusters[1]).toBe(snapshot.clusters[1]);
  });

  test("write nothing while the Link's own is down", () => {
    const pair = editLink(nodePortPair(), { gatewayPort: "30999" });
    scale(
      pair.source,
      pair.source.objects.find(
        ({ kind, metadata }) =>
          kind === "Deployment" && metadata.namespace === MULTICLUSTER && metadata.name.endsWith("east"),
      ).metadata.name,
      0,
    );
    const prediction = afterFix(snapshotOfPair(pair), "link-port-wrong");
    expect(prediction.revisions.map(({ author }) => author)).toEqual(["fix"]);
    expect(codesOf(prediction)).toEqual(["mirror-endpoints-stale", "controller-failing"]);
  });

  test("inject restarted callers with the new install values", () => {
    expect(codesOf(afterFix(snapshotOfPair(nodePortReport()), "networks-omit-services"))).toEqual([]);
  });

  test("edit a workload that no snapshot holds, by its pod", () => {
    const snapshot = snapshotOfPair(inletsReport());
    snapshot.clusters[1].objects = snapshot.clusters[1].objects.filter(({ kind }) => kind !== "Deployment");
    const prediction = afterFix(snapshot, "tunnel-client-intercepted");
    expect(decisive(prediction)).toEqual([]);
    expect(codesOf(prediction)).not.toContain("tunnel-client-intercepted");
  });

  test("do not cure a crashing pod by restarting it", () => {
    const pair = nodePortPair();
    crash(pair.target, GATEWAY.name);
    const prediction = afterStep(snapshotOfPair(pair), (_, target) => restart(target, "", GATEWAY));
    expect(codesOf(prediction)).toEqual(["gateway-not-ready"]);
  });

  test("do not give a new host name the IPs of the old one", () => {
    const prediction = afterStep(snapshotOfPair(loadBalancerPair()), (source) =>
      mergePatch(source, "", LINK, { spec: { gatewayAddress: "new.example.test" } }),
    );
    expect(prediction.report.mirrors[0].status).toBe("unknown");
    expect(prediction.unknowns).toMatchObject([{ text: expect.stringContaining("`new.example.test` resolves") }]);
  });
});

describe("measurements", () => {
  const dataPort = Number(nodePortPair().source.find("Link", "east").spec.gatewayPort);

  test("that the fault accounts for are dropped", () => {
    const pair = nodePortPair();
    scale(pair.target, GATEWAY.name, 0);
    const snapshot = probedSnapshot(pair, { handshake: "refused", http: "refused" });
    expect(verdictOf(afterFix(snapshot, "gateway-not-ready").report)).toEqual(["untested"]);
  });

  test("of a fault that the fix does not touch stay", () => {
    const snapshot = probedSnapshot(nodePortReport(), { handshake: "timed-out" });
    const prediction = afterFix(snapshot, "networks-omit-services");
    expect(codesOf(prediction)).toEqual(["network-blocked"]);
    expect(prediction.report.mirrors[0].status).toBe("failing");
  });

  test("that no longer apply leave their fault in doubt, not fixed", () => {
    const snapshot = probedSnapshot(nodePortPair(), { [dataPort]: "timed-out" });
    const { id } = diagnose(snapshot).findings.find(({ code }) => code === "network-blocked");
    const { doubtful } = afterStep(snapshot, (source) =>
      mergePatch(source, "", LINK, { spec: { gatewayIdentity: "other.example.test" } }),
    );
    expect(doubtful).toEqual([id]);
  });

  test("of Linkerd's own stay, unless the fix starts its probe afresh, which is then said", () => {
    const snapshot = probedSnapshot(nodePortPair());
    snapshot.beliefs = [{ link: diagnose(snapshot).links[0].id, alive: false, latencyMs: null, at: snapshot.takenAt }];
    const caller = { kind: "Deployment", namespace: "test", name: "frontend" };
    expect(verdictOf(afterStep(snapshot, (source) => restart(source, "", caller)).report)).toEqual(["degraded"]);
    const edited = afterStep(snapshot, (source) =>
      mergePatch(source, "", LINK, { spec: { probeSpec: { period: "9s" } } }),
    );
    expect(verdictOf(edited.report)).toEqual(["untested"]);
    expect(edited.unknowns).toMatchObject([{ text: expect.stringContaining("The probe fails now") }]);
  });

  test("that passed neither prove the new path nor refute a new fault", () => {
    const snapshot = probedSnapshot(nodePortPair());
    expect(verdictOf(diagnose(snapshot))).toEqual(["working"]);
    expect(verdictOf(afterStep(snapshot, (_, target) => restart(target, "", GATEWAY)).report)).toEqual(["untested"]);
    const stopped = afterStep(snapshot, (_, target) => mergePatch(target, "", GATEWAY, { spec: { replicas: 0 } }));
    expect(stopped.report.mirrors[0].status).toBe("failing");
  });
});

test.each<[string, (source: ClusterView, target: ClusterView) => Step, RegExp]>([
  ["a step that only looks", (source) => step(source, "Look.", [["kubectl", "get", "pods"]]), /no change to preview/],
  ["a step with no data", (source) => step(source, "Apply.", [["kubectl", "apply", "-f", "-"]]), /after the step runs/],
  ["an unread object", (source) => mergePatch(source, "", { ...LINK, name: "other" }, {}), /was not read/],
  ["a field that is not kept", (source) => mergePatch(source, "", LINK, { spec: { other: 1 } }), /does not keep/],
  [
    "a masked argument",
    (_, target) => jsonPatch(target, "", GATEWAY, [{ op: "remove", path: "/spec/template/spec/containers/0/args/9" }]),
    /does not keep/,
  ],
  [
    "an address from a cloud",
    (_, target) => mergePatch(target, "", { ...GATEWAY, kind: "Service" }, { spec: { type: "LoadBalancer" } }),
    /Service .* would get/,
  ],
])("it does not guess at %s", (_, make, said) => {
  expect(decisive(afterStep(snapshotOfPair(nodePortPair()), make))[0]).toMatch(said);
});
