// Nothing has probed a cluster that does not exist yet, so a prediction claims no proof.
import { hasFailed } from "../model/probe";
import { headlineOf } from "./headline";
import type { Hop, Report, Status } from "../model/report";

const REASON = "No fault is predicted. Only a probe after the fix can confirm it.";

function unproved<Part extends { status: Status; hops: Hop[] }>(part: Part): Part {
  const hops = part.hops.map((hop) => (hop.probe && !hasFailed(hop.probe) ? { ...hop, probe: null } : hop));
  if (part.status !== "working") return { ...part, hops };
  return { ...part, hops, status: "untested", ...("reason" in part && { reason: REASON }) };
}

export function withoutProofs(report: Report): Report {
  const mirrors = report.mirrors.map((mirror) => ({
    ...unproved(mirror),
    members: mirror.members.map(unproved),
    request: mirror.request && hasFailed(mirror.request) ? mirror.request : null,
    linkerd: null,
  }));
  const links = report.links.map(({ lanes: { traffic, probe, api }, ...link }) => ({
    ...link,
    lanes: { traffic: traffic && unproved(traffic), probe: probe && unproved(probe), api: unproved(api) },
    probes: link.probes.filter(hasFailed),
  }));
  return { ...report, mirrors, links, headline: headlineOf({ ...report, mirrors, links }) };
}
