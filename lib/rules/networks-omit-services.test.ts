import { expect, test } from "vitest";
import { fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair, nodePortReport } from "@/e2e/scenarios/pairs";

const EDGE = "networks-omit-services traffic:client>mirror";

function omitting(version) {
  return nodePortPair({ version, clusterNetworks: "10.42.0.0/16" });
}

test("the NodePort report blames clusterNetworks, not the NodePorts, and labels its guess", () => {
  const report = reportOf(nodePortReport());
  expect(verdictOf(report)).toEqual(["failing", `error ${EDGE}`]);
  const [fix] = report.findings[0].fixes;
  expect(fix.steps[0].change.value).toBe("11.2.0.0/16,11.1.0.0/16");
  expect(fix.steps.at(-1).command).toBe("kubectl --context west -n test rollout restart deployment/frontend");
  expect(fix.guesses[0]).toContain("11.2.0.0/16");
});

test("a passing handshake does not clear it", () => {
  expect(verdict(nodePortReport(), {})).toEqual(["failing", `error ${EDGE}`]);
});

test.each([
  ["stable-2.12.5", "failing", "error"],
  ["edge-23.3.1", "failing", "error"],
  ["edge-23.3.2", "untested", "warning"],
  ["enterprise-2.17.1", "untested", "warning"],
  ["dev-abc123", "untested", "warning"],
])("HTTP from a %s proxy is %s", (version, status, severity) => {
  expect(verdict(omitting(version))).toEqual([status, `${severity} ${EDGE}`]);
});

test.each([
  ["edge-24.11.1", "degraded"],
  ["edge-24.11.2", "untested"],
])("with one opaque port of two, a %s proxy is %s", (version, status) => {
  const pair = omitting(version);
  pair.source.find("Service", "podinfo-east").metadata.annotations = { "config.linkerd.io/opaque-ports": "9999" };
  expect(verdict(pair)).toEqual([status, `warning ${EDGE}`]);
});

test("under Helm the fix names the release and does not offer linkerd upgrade", () => {
  const pair = nodePortReport();
  pair.source.find("ConfigMap", "linkerd-config").metadata.annotations = { "meta.helm.sh/release-name": "mesh" };
  const { fixes } = reportOf(pair).findings[0];
  expect(fixes).toHaveLength(1);
  expect(fixes[0].notes[0]).toContain(
    'Helm release `mesh` will revert this, unless you also set `clusterNetworks: "11.2.0.0/16,11.1.0.0/16"`',
  );
});

test("only the gateway's address being outside the list is fine", () => {
  expect(verdict(nodePortPair({ version: "edge-21.8.4", clusterNetworks: "10.42.0.0/15" }))).toEqual(["untested"]);
});

test("with no caller in sight, the installed version decides", () => {
  const pair = nodePortReport();
  pair.source.remove("Pod");
  expect(verdict(pair)).toEqual(["failing", `error ${EDGE}`]);
});

test("callers restart only once the new injector can be reached", () => {
  expect(fixOf(reportOf(nodePortReport()), "networks-omit-services")).toMatch(
    /rollout status deployment\/linkerd-proxy-injector .* && sleep 10\n.* rollout restart deployment\/frontend$/,
  );
});
