import { expect, test } from "vitest";
import { crash, editService, replaceInArgs, reportOf, scale, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { deployment } from "@/e2e/scenarios/manifest";
import { inletsPair, inletsProPair } from "@/e2e/scenarios/pairs";

test("a crashing client", () => {
  const pair = inletsPair();
  crash(pair.target, "linkerd-tunnel-client");
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual(["failing", "error tunnel-disconnected traffic:ingress>tunnel-client"]);
  expect(report.findings[0].edges.map(({ lane }) => lane)).toEqual(["traffic", "probe", "api"]);
  expect(report.findings[0].evidence[0].observed).toBe("CrashLoopBackOff");
});

test("a server that is scaled to zero is the one cause, although its client crashes too", () => {
  const pair = inletsPair();
  scale(pair.source, "linkerd-tunnel", 0);
  crash(pair.target, "linkerd-tunnel-client");
  expect(verdict(pair)).toEqual(["failing", "error tunnel-disconnected traffic:tunnel-service>tunnel-server"]);
});

test("an Ingress that leads past the control port", () => {
  const pair = inletsPair();
  editService(pair.source, "linkerd-tunnel-control", { ports: [{ port: 8123, targetPort: 8000 }] });
  expect(verdict(pair)).toEqual(["failing", "error tunnel-disconnected traffic:tunnel-server>ingress"]);
});

test("one ready client of two is enough, and pods that were not read are not down", () => {
  const pair = inletsPair();
  scale(pair.target, "linkerd-tunnel-client", 2);
  crash(pair.target, "linkerd-tunnel-client");
  expect(verdict(pair)).toEqual(["untested"]);
  pair.target.remove("Pod");
  expect(reportOf(pair).findings).toEqual([]);
});

test("one ready client workload of two is enough", () => {
  const pair = inletsProPair();
  const { template } = pair.target.find("Deployment", "gateway-tunnel").spec;
  pair.target.add(deployment("inlets", "spare", template.spec.containers[0], { meshed: false })).settle();
  crash(pair.target, "gateway-tunnel");
  expect(verdict(pair)).toEqual(["untested"]);
});

test("two server pods for one client leave one without a tunnel", () => {
  const pair = inletsPair();
  scale(pair.source, "linkerd-tunnel", 2);
  expect(verdict(pair)).toEqual(["degraded", "warning tunnel-disconnected traffic:ingress>tunnel-client"]);
});

test("a URL with a port that nothing publishes is unknown", () => {
  const pair = inletsPair();
  replaceInArgs(pair.target, "linkerd-tunnel-client", "tunnel.example.com", "tunnel.example.com:8124");
  expect(verdict(pair)).toEqual(["unknown"]);
});

test("ports that hang mean a lost client only if that cannot reach its server", () => {
  const hanging = { 6143: "timed-out", 6191: "timed-out", 6443: "timed-out" };
  expect(verdict(inletsPair(), { ...hanging, "home 443": "timed-out" })).toEqual([
    "failing",
    "error tunnel-disconnected traffic:ingress>tunnel-client",
  ]);
  expect(verdict(inletsPair(), { ...hanging, "home 443": "passed" })[1]).toContain("network-blocked");
});

test("a client that exits because it denies its own upstream is one cause, not two", () => {
  const pair = inletsPair();
  replaceInArgs(pair.target, "linkerd-tunnel-client", "--strict-forwarding=false", "");
  crash(pair.target, "linkerd-tunnel-client");
  expect(verdict(pair, { 6143: "refused", 6191: "refused", 6443: "refused" })).toEqual([
    "failing",
    "error tunnel-upstream-wrong traffic:tunnel-client>gateway",
  ]);
});
