// A mirror's three lanes with its findings placed on their edges, for any screen to draw.
import { present, type NonEmpty } from "../collections";
import { qualifiedName } from "../model/qualified-name";
import type {
  Edge,
  Finding,
  Hop,
  Lane,
  LaneReport,
  LinkReport,
  MemberReport,
  MirrorReport,
  ProbeReport,
  Report,
  Status,
} from "../model/report";
import { asCode } from "../text";
import { SEVERITY_RANK, worstFirstIn } from "../verdict/causes";
import { trafficOnEdges, type EdgeTraffic } from "./calls";

export const LANE_NAMES: Record<Lane, string> = {
  traffic: "Traffic",
  probe: "Linkerd's probe",
  api: "Controller to API",
};

export interface NumberedFinding {
  /** Its place on the page, from 1. */
  number: number;
  finding: Finding;
  /** On an edge: what the fault does there. */
  title?: string;
}

export interface MarkedHop {
  hop: Hop;
  /** The findings on the edge that leads into this hop. */
  findings: NumberedFinding[];
  /** The real calls on that edge. They are not known for each branch. */
  traffic?: EdgeTraffic;
}

/** One of several ways: by an address of the Link, or to a member of a federated Service. */
export interface Branch {
  name: string;
  status: Status;
  hops: MarkedHop[];
  /** The findings on the edge by which it joins the others again. */
  joinFindings: NumberedFinding[];
}

export interface Fork {
  of: "addresses" | "members";
  /** How many of the lane's hops come before it. The rest come after. */
  at: number;
  branches: Branch[];
}

export interface MarkedLane {
  lane: Lane;
  status: Status;
  /** With a fork, the hops that all its branches share. */
  hops: MarkedHop[];
  fork?: Fork;
  confirmedTo?: MirrorReport["confirmedTo"];
}

export function linkOf({ links }: Pick<Report, "links">, { linkId }: MirrorReport): LinkReport | undefined {
  return links.find(({ id }) => id === linkId);
}

/** Those that are equally bad stay in path order. They are shown as they are numbered. */
export function numberedWorstFirst(
  findings: readonly Finding[],
  affected: Pick<Report, "links" | "mirrors">,
): NumberedFinding[] {
  return findings.toSorted(worstFirstIn(affected)).map((finding, index) => ({ number: index + 1, finding }));
}

export function findingsOf(
  { findings, links }: Pick<Report, "findings" | "links">,
  mirror: MirrorReport,
): NumberedFinding[] {
  return numberedWorstFirst(
    findings.filter(({ id }) => mirror.findings.includes(id)),
    { links, mirrors: [mirror] },
  );
}

/** One mirror of each Link has its own address probed. That result says nothing of the others' addresses. */
export function probesOf(links: readonly LinkReport[], mirror: MirrorReport): ProbeReport[] {
  const address = mirror.hops.find(({ id }) => id === "mirror")?.in.address;
  const isOfAnother = ({ lane, hop, target }: ProbeReport): boolean =>
    lane === "traffic" && hop === "mirror" && target.host !== address;
  const ofLinks = links.flatMap(({ probes }) => probes).filter((probe) => !isOfAnother(probe));
  return mirror.request ? [mirror.request, ...ofLinks] : ofLinks;
}

function marked(lane: Lane, hops: readonly Hop[], findings: NumberedFinding[]): MarkedHop[] {
  const leadsInto = ({ id }: Hop, edge: Edge): boolean => edge.lane === lane && edge.into === id && id !== "client";
  return hops.map((hop) => ({
    hop,
    findings: findings.flatMap((numbered) => {
      const edge = numbered.finding.edges.find((one) => leadsInto(hop, one));
      return edge ? { ...numbered, title: edge.title } : [];
    }),
  }));
}

interface Way extends Pick<Branch, "name" | "status"> {
  /** From the caller to the pods. */
  hops: Hop[];
  findings: readonly string[];
}

/** Draws whole ways as one lane, which parts where they differ. */
function forked(of: Fork["of"], status: Status, ways: NonEmpty<Way>, findings: NumberedFinding[]): MarkedLane {
  const [{ hops }] = ways;
  const identity = (hop: Hop | undefined): string => JSON.stringify([hop?.kind, hop?.cluster, hop?.object, hop?.in]);
  const isShared = (index: number): boolean =>
    ways.every((way) => identity(way.hops.at(index)) === identity(hops.at(index)));
  const shortest = Math.min(...ways.map((way) => way.hops.length));
  let [before, after] = [0, 0];
  while (before < shortest - 1 && isShared(before)) before++;
  while (before + after < shortest - 1 && isShared(-after - 1)) after++;
  const branches = ways.map((way): Branch => {
    const own = marked(
      "traffic",
      way.hops,
      findings.filter(({ finding }) => way.findings.includes(finding.id)),
    );
    const end = own.length - after;
    return { name: way.name, status: way.status, hops: own.slice(before, end), joinFindings: own[end]?.findings ?? [] };
  });
  const all = marked("traffic", hops, findings);
  const tail = all.slice(all.length - after).map((one, index) => (index === 0 ? { ...one, findings: [] } : one));
  return { lane: "traffic", status, hops: [...all.slice(0, before), ...tail], fork: { of, at: before, branches } };
}

type Traffic = Pick<MirrorReport, "trafficStatus" | "hops" | "members" | "mode" | "findings"> &
  Pick<MarkedLane, "confirmedTo"> &
  Partial<Pick<MirrorReport, "calls">>;

function waysOf(link: LinkReport | undefined, { hops, members, mode, findings }: Traffic): Way[] {
  const isNear = ({ id }: Hop): boolean => id === "client" || id === "mirror" || id === "endpoints";
  const isFar = ({ id }: Hop): boolean => id === "service" || id === "pods";
  if (mode === "federated") {
    return members.map((member) => ({
      ...member,
      name: member.cluster,
      hops: [...hops.filter(isNear), ...member.hops.filter(isFar)],
    }));
  }
  if (mode === "remote-discovery" || !link?.lanes.traffic) return [];
  const ofOneAddress = new Set(link.branches.flatMap((branch) => branch.findings));
  return link.branches.map((branch) => ({
    name: branch.address,
    status: branch.status,
    hops: [...hops.filter(isNear), ...branch.hops, ...hops.filter(isFar)],
    findings: [...branch.findings, ...findings.filter((id) => !ofOneAddress.has(id))],
  }));
}

export function markedLanes(link: LinkReport | undefined, mirror: Traffic, findings: NumberedFinding[]): MarkedLane[] {
  const plain = (lane: Lane, { status, hops }: LaneReport): MarkedLane => ({
    lane,
    status,
    hops: marked(lane, hops, findings),
  });
  const status = mirror.trafficStatus;
  const [first, ...others] = waysOf(link, mirror);
  const probe = mirror.mode === "remote-discovery" ? undefined : link?.lanes.probe;
  const traffic =
    first && others.length > 0
      ? forked(mirror.mode === "federated" ? "members" : "addresses", status, [first, ...others], findings)
      : plain("traffic", { status, hops: mirror.hops });
  const onEdges = mirror.calls && trafficOnEdges(mirror.hops, mirror.calls);
  const hops = onEdges ? traffic.hops.map((one) => ({ ...one, traffic: onEdges.get(one.hop.id) })) : traffic.hops;
  return [
    { ...traffic, hops, confirmedTo: mirror.confirmedTo },
    probe && plain("probe", probe),
    link && plain("api", link.lanes.api),
  ].filter(present);
}

/** A Link by itself, with `hops` as its traffic lane. */
export function markedLinkLanes(link: LinkReport, hops: readonly Hop[], findings: NumberedFinding[]): MarkedLane[] {
  const traffic = { trafficStatus: link.trafficStatus, hops, members: [], findings: link.findings };
  return markedLanes(link, { ...traffic, mode: "gateway" }, findings);
}

export function worstFirst(findings: NumberedFinding[]): NumberedFinding[] {
  return findings.toSorted(
    (a, b) => SEVERITY_RANK[a.finding.severity] - SEVERITY_RANK[b.finding.severity] || a.number - b.number,
  );
}

/** A member's own hops, after the federated Service that all members share. */
export function memberPath({ hops }: MemberReport): string {
  return hops
    .filter(({ kind }) => kind === "service" || kind === "pods")
    .map(
      ({ kind, title, in: { port }, note }) =>
        `${kind} ${title}${port === null ? "" : ` :${port}`}${kind === "pods" && note ? ` (${note})` : ""}`,
    )
    .join(" → ");
}

export function acknowledgedText({ acknowledgedOn: on }: Finding): string | undefined {
  return on
    ? `Acknowledged on the ${on.kind} ${asCode(qualifiedName(on))} in ${asCode(on.cluster)}. It does not change the exit code.`
    : undefined;
}
