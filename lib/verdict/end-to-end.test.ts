import { expect, test } from "vitest";
import { crash, reportOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { withoutProofs } from "./unproved";

const statusesOf = ({ links: [link] }) => ({
  link: link.status,
  endToEnd: link.trafficStatus,
  toGateway: link.lanes.traffic?.status,
});

test("a Link whose gateway answers fails end to end when its only mirror does", () => {
  const pair = nodePortPair();
  crash(pair.target, "podinfo");
  const report = reportOf(pair, {});
  expect(statusesOf(report)).toEqual({ link: "failing", endToEnd: "failing", toGateway: "working" });
  expect(report.mirrors[0]).toMatchObject({ trafficStatus: "failing", cause: report.findings[0].id });
});

test("a dead probe lane fails the Link and degrades its mirror, and leaves their traffic working", () => {
  const report = reportOf(nodePortPair(), { 31501: "timed-out" });
  expect(statusesOf(report)).toEqual({ link: "failing", endToEnd: "working", toGateway: "working" });
  const own = { status: "degraded", trafficStatus: "working" };
  expect(report.mirrors[0]).toMatchObject({ ...own, cause: report.findings[0].id });
  expect(report.mirrors[0].portStatuses[0]).toMatchObject(own);
});

test("a port that the export lacks is unknown, though the mirror works", () => {
  const pair = nodePortPair();
  const { ports } = pair.source.find("Service", "podinfo-east").spec;
  pair.source.find("Service", "podinfo-east").spec.ports = [ports[0], { name: "gone", port: 7777 }];
  const [mirror] = reportOf(pair, {}).mirrors;
  expect(mirror).toMatchObject({ status: "working", cause: null });
  expect(mirror.portStatuses).toEqual([
    { port: ports[0].port, status: "working", trafficStatus: "working", reason: mirror.reason, findings: [] },
    {
      port: 7777,
      status: "unknown",
      trafficStatus: "unknown",
      reason: "The exported Service has no port 7777.",
      findings: [],
    },
  ]);
});

test("a prediction claims no proof for a Link, a mirror or a port", () => {
  const proved = reportOf(nodePortPair(), {});
  expect(statusesOf(proved).endToEnd).toBe("working");
  expect(JSON.stringify(withoutProofs(proved))).not.toContain('"working"');
});
