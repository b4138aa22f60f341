import { expect, test } from "vitest";
import { crash, editService, reportOf, scale, verdict, verdictOf } from "../scenarios/edits";
import { inletsPair } from "../scenarios/pairs";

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
