// Nothing has probed a cluster that does not exist yet, so a prediction claims no proof.
import { hasFailed } from "../model/probe";
import type { Hop, MirrorReport, Report, Status } from "../model/report";
import { withLinkStatuses } from "./end-to-end";
import { headlineOf } from "./headline";

const REASON = "No fault is predicted. Only a probe after the fix can confirm it.";

function unproved<Part extends { status: Status; hops: readonly Hop[] }>(part: Part): Part {
  const hops = part.hops.map((hop) => (hop.probe && !hasFailed(hop.probe) ? { ...hop, probe: null } : hop));
  if (part.status !== "working") return { ...part, hops };
  return { ...part, hops, status: "untested", ...("reason" in part && { reason: REASON }) };
}

function unprovedMirror(proved: MirrorReport): MirrorReport {
  const mirror = unproved(proved);
  const { status, reason, request } = mirror;
  const withoutProof = (own: Status): Status => (own === "working" ? "untested" : own);
  return {
    ...mirror,
    confirmedBy: null,
    confirmedTo: null,
    trafficStatus: withoutProof(mirror.trafficStatus),
    portStatuses: mirror.portStatuses.map((port) => ({
      ...port,
      ...(withoutProof(port.status) === "untested" && { status, reason }),
      trafficStatus: withoutProof(port.trafficStatus),
    })),
    members: mirror.members.map(unproved),
    request: request && hasFailed(request) ? request : null,
    linkerd: null,
    traffic: null,
    calls: null,
    callers: [],
  };
}

export function withoutProofs(report: Report): Report {
  const mirrors = report.mirrors.map(unprovedMirror);
  const lanes = report.links.map(({ lanes: { traffic, probe, api }, ...link }) => ({
    ...link,
    lanes: { traffic: traffic && unproved(traffic), probe: probe && unproved(probe), api: unproved(api) },
    probes: link.probes.filter(hasFailed),
  }));
  const links = withLinkStatuses(lanes, mirrors);
  return { ...report, mirrors, links, headline: headlineOf({ ...report, mirrors, links }) };
}
