// The statuses that sum up a whole path: of a mirror's traffic, of each of its ports, and of a Link.
import { present, unique } from "../collections";
import type { CallVerdict } from "../evidence/traffic/calls";
import type { Finding, Hop, LaneReport, LinkReport, MirrorReport, PortStatus, Status } from "../model/report";
import { STATUSES } from "../model/vocabulary";

/** A Link's report before its mirrors have been judged. */
export type LinkLanes = Omit<LinkReport, "status" | "trafficStatus">;

export type PortVerdict = Omit<PortStatus, "findings">;

export function isDown(lane: LaneReport | null | undefined): boolean {
  return lane?.status === "failing" || lane?.status === "degraded";
}

/** A mirror is also degraded by its probe lane alone, which says nothing against its traffic. */
export function trafficStatusOf(
  status: Status,
  hops: readonly Hop[],
  findings: Finding[],
  link: LinkLanes | undefined,
  { isInDoubt, calls }: { isInDoubt: boolean; calls: CallVerdict | undefined },
): Status {
  const { traffic, probe } = link?.lanes ?? {};
  const harmsTraffic = ({ severity, edges }: Finding): boolean =>
    severity !== "info" && edges.some(({ lane }) => lane === "traffic");
  if (status !== "degraded" || !traffic || !isDown(probe) || findings.some(harmsTraffic)) return status;
  if (calls === "pass") return "working";
  if (calls === "unclear" || !hops.every(({ resolved }) => resolved)) return "unknown";
  return isInDoubt && traffic.status === "working" ? "untested" : traffic.status;
}

/** What proved one port does not prove another. `exportedPorts` is empty when they are not known. */
export function portStatusOf(
  port: number,
  { status, reason, trafficStatus, request }: Pick<MirrorReport, "status" | "reason" | "trafficStatus" | "request">,
  exportedPorts: number[],
): PortVerdict {
  const isExported = exportedPorts.length === 0 || exportedPorts.includes(port);
  if (status !== "working" && status !== "untested")
    return { port, status, reason, trafficStatus: isExported || trafficStatus === status ? trafficStatus : "unknown" };
  const withStatus = (own: Status, why: string): PortVerdict => ({
    port,
    status: own,
    reason: why,
    trafficStatus: own,
  });
  if (!isExported) return withStatus("unknown", `The exported Service has no port ${port}.`);
  const asked = request?.counts && request.outcome === "passed" ? request.target.port : port;
  return asked === port
    ? withStatus(status, reason)
    : withStatus("untested", `A real request to port ${asked} passed. Port ${port} was not tested.`);
}

/** A federated Service depends on the Link of each of its members. */
export function linkIdsOf(mirror: MirrorReport): string[] {
  if (mirror.members.length === 0) return mirror.linkId === null ? [] : [mirror.linkId];
  return unique([mirror, ...mirror.members].map(({ linkId }) => linkId).filter(present));
}

export function mirrorsByLink({
  links,
  mirrors,
}: {
  links: readonly { id: string }[];
  mirrors: readonly MirrorReport[];
}): Map<string, MirrorReport[]> {
  const byLink = new Map(links.map(({ id }): [string, MirrorReport[]] => [id, []]));
  for (const mirror of mirrors) {
    if (mirror.members.length > 0) for (const id of linkIdsOf(mirror)) byLink.get(id)?.push(mirror);
    else if (mirror.linkId !== null) byLink.get(mirror.linkId)?.push(mirror);
  }
  return byLink;
}

function worstOf(parts: ({ status: Status } | null)[]): Status {
  const seen = new Set(parts.map((part) => part?.status));
  return STATUSES.find((status) => seen.has(status)) ?? "unknown";
}

/** The lane ends at the gateway, and mirrors can fail beyond it. Without a gateway, only they can speak for the Link. */
function linkTrafficStatus({ id, lanes: { traffic } }: LinkLanes, mirrors: MirrorReport[]): Status {
  const own = traffic ? mirrors.filter(({ linkId, mode }) => linkId === id && mode !== "remote-discovery") : mirrors;
  const failing = own.filter(({ status }) => status === "failing").length;
  const isUnconfirmed = ({ trafficStatus }: MirrorReport): boolean =>
    trafficStatus === "untested" || trafficStatus === "unknown";
  if (traffic?.status === "working" && own.length > 0 && own.every(isUnconfirmed)) return "untested";
  const losesCalls = own.some(({ calls }) => calls && calls.stops.length > 0);
  if (failing === 0 && losesCalls && traffic?.status !== "failing") return "degraded";
  if (failing === 0 || traffic?.status === "failing") return traffic?.status ?? worstOf(own);
  return failing === own.length ? "failing" : "degraded";
}

export function withLinkStatuses(links: LinkLanes[], mirrors: MirrorReport[]): LinkReport[] {
  const byLink = mirrorsByLink({ links, mirrors });
  return links.map((link) => {
    const { traffic, probe, api } = link.lanes;
    const own = byLink.get(link.id) ?? [];
    const trafficStatus = linkTrafficStatus(link, own);
    return { ...link, status: worstOf([traffic && { status: trafficStatus }, probe, api, ...own]), trafficStatus };
  });
}
