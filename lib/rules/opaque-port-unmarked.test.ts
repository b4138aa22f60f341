import { expect, test } from "vitest";
import { annotatePods, editService, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

const OPAQUE = "config.linkerd.io/opaque-ports";
const WARNS = ["untested", "warning opaque-port-unmarked traffic:client>mirror"];

function exporting(ports, marked) {
  const pair = loadBalancerPair();
  editService(pair.target, "podinfo", { ports });
  editService(pair.source, "podinfo-east", { ports });
  if (marked) pair.target.find("Service", "podinfo").metadata.annotations = { [OPAQUE]: marked };
  return pair;
}

test.each([
  { name: "mysql", port: 3307 },
  { name: "mysql-ro", port: 3307 },
  { name: "client", port: 4222 },
  { name: "db", port: 13306, targetPort: 3306 },
  { name: "a", appProtocol: "smtp", port: 2525 },
])("%o is a warning", (port) => expect(verdict(exporting([port]))).toEqual(WARNS));

test("so is a port that only the pods mark", () => {
  const pair = exporting([{ name: "cache", port: 7000 }]);
  annotatePods(pair.target, "podinfo", { [OPAQUE]: "7000" });
  expect(verdict(pair)).toEqual(WARNS);
});

test("the fix annotates the export, and keeps the ports that were opaque by default", () => {
  const pair = exporting([
    { name: "mysql", port: 3306 },
    { name: "nats", port: 4222 },
  ]);
  expect(fixOf(reportOf(pair), "opaque-port-unmarked")).toContain(
    `--context east -n test patch service/podinfo --type=merge -p '{"metadata":{"annotations":{"${OPAQUE}":"3306,4222"}}}'`,
  );
});

test.each([
  [{ name: "mysql", port: 3306 }],
  [{ name: "mysql-metrics", port: 9104 }],
  [{ name: "smtp-ui", port: 8025 }],
  [{ name: "api-nats", port: 8222 }],
  [{ name: "ftp-admin", port: 8080 }],
  [{ name: "http", port: 4222 }],
  [{ name: "tcp", port: 7000 }],
  [{ name: "nats", port: 4222, appProtocol: "linkerd.io/opaque" }],
  [{ name: "nats", port: 4222 }, "4000-5000"],
])("%o, marked %s, is fine", (port, marked) => {
  expect(verdict(exporting([port], marked))).toEqual(["untested"]);
});
