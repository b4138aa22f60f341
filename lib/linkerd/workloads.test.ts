import { expect, test } from "vitest";
import { annotatePods, editDeployment, fixOf, replaceInArgs, reportOf, scale } from "@/e2e/scenarios/edits";
import { inletsPair, inletsProPair } from "@/e2e/scenarios/pairs";
import { frpPair, rendered } from "@/e2e/scenarios/relays";

const codesOf = (pair) => reportOf(rendered(pair)).findings.map(({ severity, code }) => `${severity} ${code}`);

test("in rendered manifests a client is meshed by its template's annotation", () => {
  const pair = frpPair();
  annotatePods(pair.target, "frpc", { "linkerd.io/inject": "enabled" });
  const report = reportOf(rendered(pair));
  expect(report.findings).toMatchObject([{ code: "tunnel-client-intercepted", evidence: [{ kind: "Deployment" }] }]);
  expect(fixOf(report, "tunnel-client-intercepted")).toContain("patch deployment/frpc");
});

test.each([
  [{}, ["error tunnel-client-intercepted"]],
  [{ "linkerd.io/inject": "disabled" }, []],
  [{ "config.linkerd.io/skip-outbound-ports": "4100-4200" }, []],
])("or by its namespace's, with %j on the template", (annotations, codes) => {
  const pair = inletsProPair();
  pair.target.find("Namespace", "inlets").metadata.annotations = { "linkerd.io/inject": "enabled" };
  editDeployment(pair.target, "gateway-tunnel", ({ template }) => (template.metadata.annotations = annotations));
  expect(codesOf(pair)).toEqual(codes);
});

test("rendered arguments are judged, but a Service that is not among the manifests is not absent", () => {
  const [wrongPort, otherName] = [inletsPair(), inletsPair()];
  replaceInArgs(wrongPort.target, "linkerd-tunnel-client", ":4143", ":4144");
  replaceInArgs(otherName.target, "linkerd-tunnel-client", /linkerd-gateway\.linkerd-multicluster/g, "edge.other");
  expect(codesOf(wrongPort)).toContain("error tunnel-upstream-wrong");
  expect(codesOf(otherName)).toEqual([]);
});

test("nothing in rendered manifests is down", () => {
  const pair = inletsPair();
  scale(pair.target, "linkerd-tunnel-client", 0);
  expect(codesOf(pair)).toEqual([]);
});
