import { expect, test } from "vitest";
import { editService, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { federatedPair } from "@/e2e/scenarios/modes";

function remotePorts(...ports) {
  const pair = federatedPair();
  editService(pair.target, "podinfo", { ports });
  return pair;
}

test("a member without the port degrades the Service, and the fix leads that port to the same pods", () => {
  const pair = remotePorts({ name: "http", port: 80, targetPort: 8080 });
  expect(verdict(pair)).toEqual(["degraded", "warning federated-ports-differ traffic:mirror>service"]);
  expect(reportOf(pair).mirrors[0].members.map(({ findings }) => findings.length)).toEqual([1, 0]);
  expect(fixOf(reportOf(pair), "federated-ports-differ")).toContain(
    '{"name":"port-9898","port":9898,"targetPort":8080}',
  );
});

test("pods that listen on that very number spare it", () => {
  expect(verdict(remotePorts({ name: "http", port: 80, targetPort: 9898 }))).toEqual([
    "untested",
    "warning federated-ports-differ traffic:mirror>service",
  ]);
});

test("another targetPort, another name and an extra port are fine", () => {
  expect(verdict(remotePorts({ name: "web", port: 9898, targetPort: 8080 }, { name: "metrics", port: 9090 }))).toEqual([
    "untested",
  ]);
});
