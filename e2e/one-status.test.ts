// Screens and metrics repeat the report's statuses, and find its edges by their ids, on every recording.
import { describe, expect, test } from "vitest";
import { findingsOf, linkOf, markedLanes } from "@/lib/display/lanes";
import { edgesOf, runsOf } from "@/lib/layout/path-parts";
import { VIEWS } from "@/lib/views";
import { familiesOf } from "@/server/metrics/families";
import { replay, replays } from "./mesh/replay";

describe.each(replays())("$name", ({ snapshot }) => {
  const report = replay(snapshot);
  const moment = { snapshot, report, isLive: false, isPast: false };

  test("a Link's traffic has one status in the report, on the overview, on its page and in the metric", () => {
    const { samples } = familiesOf(report, 0).find(({ name }) => name === "mirrorpath_link_status");
    const gatewayed = report.links.filter(({ lanes }) => lanes.traffic).map(({ trafficStatus }) => trafficStatus);
    const summaries = VIEWS.overview(moment).links;
    expect(
      samples.filter(([{ lane }, value]) => lane === "traffic" && value === 1).map(([{ status }]) => status),
    ).toEqual(gatewayed);
    expect(summaries.flatMap(({ lanes }) => lanes.traffic ?? [])).toEqual(gatewayed);
    expect(summaries.map(({ status }) => status)).toEqual(report.links.map(({ status }) => status));
    for (const { cluster, namespace, name, trafficStatus } of report.links)
      expect(VIEWS.link(moment, { cluster, namespace, name }).link.lanes[0].status).toBe(trafficStatus);
  });

  test("a mirror's page shows each port as the report has it, and marks the edges that findings name", () => {
    for (const mirror of report.mirrors) {
      const { cluster, namespace, name, hops } = mirror;
      expect(new Set(hops.map(({ id }) => id)).size).toBe(hops.length);
      for (const { port, ...verdict } of mirror.portStatuses)
        expect(VIEWS.mirror(moment, { cluster, namespace, name, port: String(port) }).mirrors[0]).toMatchObject(
          verdict,
        );
      const lanes = markedLanes(linkOf(report, mirror), mirror, findingsOf(report, mirror));
      for (const { lane, to, findings } of edgesOf(lanes.flatMap(runsOf)))
        for (const { finding } of findings)
          expect(finding.edges).toContainEqual(expect.objectContaining({ lane, into: to.hop.id }));
    }
  });
});
