import { expect, test } from "vitest";
import { crash, editLink, reportOf } from "@/e2e/scenarios/edits";
import { nodePortPair, nodePortReport } from "@/e2e/scenarios/pairs";

function acknowledge(object, codes) {
  object.metadata.annotations = { ...object.metadata.annotations, "mirrorpath/acknowledge": codes };
}

const holders = (pair) =>
  reportOf(pair).findings.map(
    ({ acknowledged, acknowledgedOn }) => acknowledged && `${acknowledgedOn.kind} ${acknowledgedOn.name}`,
  );

test("an annotation on the object names codes, and the finding and the status stay", () => {
  const pair = editLink(nodePortPair(), { gatewayIdentity: "other.example", gatewayPort: "4143" });
  acknowledge(pair.source.find("Link", "east"), "link-domain-wrong, link-identity-wrong");
  expect(holders(pair)).toEqual([false, "Link east"]);
  expect(reportOf(pair)).toMatchObject({
    mirrors: [{ status: "failing" }],
    findings: [{ severity: "error" }, { severity: "error" }],
  });
});

test("a Deployment speaks for its pods", () => {
  const pair = nodePortPair();
  crash(pair.target, "podinfo");
  acknowledge(pair.target.find("Deployment", "podinfo"), "remote-pods-unready");
  expect(holders(pair)).toEqual(["Deployment podinfo"]);
});

test("one mirror does not speak for the others that a finding lies on", () => {
  const pair = nodePortReport();
  const mirror = pair.source.find("Service", "podinfo-east");
  const second = structuredClone(mirror);
  Object.assign(second.metadata, { name: "zinc-east" });
  pair.target.withApp("test", "zinc", mirror.spec.ports, true).settle();
  pair.source.add(second).settle();
  acknowledge(mirror, "networks-omit-services");
  expect(holders(pair)).toEqual([false]);
  acknowledge(second, "networks-omit-services");
  expect(holders(pair)).toEqual(["Service podinfo-east"]);
});
