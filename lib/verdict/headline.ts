import { listed, plural } from "../text";
import { isUnreadable, rankedCauses, type Cause } from "./causes";
import { LANES, type Finding, type Lane, type Report, type Status } from "../model/report";

type Parts = Pick<Report, "clusters" | "links" | "mirrors" | "unmirrored" | "findings">;

function asClause(summary: string): string {
  return `${summary.charAt(0).toLowerCase()}${summary.slice(1, -1)}`;
}

function share(count: number, total: number): string {
  return `${count} of ${plural(total, "mirror")} ${count === 1 ? "is" : "are"}`;
}

function fromCauses([first, ...others]: Finding[]): string {
  if (!first) return "";
  return others.length === 0
    ? `, from 1 cause: ${asClause(first.summary)}`
    : `, from ${others.length + 1} causes, chiefly that ${asClause(first.summary)}`;
}

function withoutMirrors({ clusters, links, unmirrored }: Parts, warnings: number): string {
  const loading = clusters.filter(({ state }) => state === "loading").map(({ name }) => name);
  if (loading.length > 0) return `Reading ${listed(loading)}`;
  const troubled =
    clusters.find(isUnreadable) ??
    clusters.find(
      ({ notice, name }) => notice && (links.length === 0 || links.some(({ cluster }) => cluster === name)),
    );
  if (troubled?.notice) return troubled.notice.title;
  if (unmirrored.length > 0) return `${plural(unmirrored.length, "export has", "exports have")} no mirror`;
  const isRendered = links.every(({ cluster }) => clusters.some((one) => one.name === cluster && one.isRendered));
  const found = warnings > 0 ? plural(warnings, "warning") : "No fault found";
  return isRendered
    ? `${found} in the manifests of ${plural(links.length, "Link")}`
    : `${plural(links.length, "Link")} found, and no mirrored Service`;
}

const LANE_TROUBLES: Record<Lane, string> = {
  traffic: "does not reach its gateway",
  probe: "fails Linkerd's probe",
  api: "is not syncing",
};

/** A lane can be down while every mirror still answers. */
function aboutBrokenLane({ links }: Parts, causes: Cause[]): string | undefined {
  for (const lane of LANES) {
    const link = links.find(({ lanes }) => lanes[lane]?.status === "failing" || lanes[lane]?.status === "degraded");
    if (!link) continue;
    const cause = causes.find(
      ({ finding }) => link.findings.includes(finding.id) && finding.edges.some((edge) => edge.lane === lane),
    );
    return `Link ${link.name} ${LANE_TROUBLES[lane]}${cause ? `: ${asClause(cause.finding.summary)}` : ""}`;
  }
  return undefined;
}

function proofWords(mirrors: Parts["mirrors"]): string {
  const probed = mirrors.filter(({ confirmedBy }) => confirmedBy !== "traffic");
  if (probed.length === 0) return "by real traffic";
  const byTraffic = probed.length < mirrors.length ? `, ${mirrors.length - probed.length} of them by real traffic` : "";
  if (probed.every(({ request }) => request?.outcome === "passed")) return `by a real request${byTraffic}`;
  const hasFlat = mirrors.some(({ mode }) => mode === "remote-discovery" || mode === "federated");
  return `${hasFlat ? "by a handshake" : "as far as the gateway"}${byTraffic}`;
}

function aboutMirrors(parts: Parts): [Status, string] {
  const { mirrors } = parts;
  const count = (status: Status): number => mirrors.filter((mirror) => mirror.status === status).length;
  const causes = rankedCauses(parts);
  const errors = causes.filter(({ finding }) => finding.severity === "error");
  if (count("failing") > 0) {
    const failing = errors.filter((cause) => cause.mirrors.length > 0).map(({ finding }) => finding);
    return ["failing", `${share(count("failing"), mirrors.length)} failing${fromCauses(failing)}`];
  }
  if (errors[0]) return ["failing", errors[0].finding.summary.slice(0, -1)];
  if (count("degraded") > 0) {
    const degrading = causes.filter(({ finding, mirrors }) =>
      mirrors.some(({ status, cause }) => status === "degraded" && cause === finding.id),
    );
    return [
      "degraded",
      `${share(count("degraded"), mirrors.length)} degraded${fromCauses(degrading.map(({ finding }) => finding))}`,
    ];
  }
  const brokenLane = mirrors.length > 0 && aboutBrokenLane(parts, causes);
  if (brokenLane) return ["degraded", brokenLane];
  const warnings = causes.filter(({ finding }) => finding.severity === "warning").length;
  if (mirrors.length === 0) return ["unknown", withoutMirrors(parts, warnings)];
  const withoutLinks = parts.clusters.find(
    ({ name, reads }) => reads.Link === "not-in-dump" && mirrors.some(({ cluster }) => cluster === name),
  );
  if (withoutLinks && parts.links.length === 0)
    return [
      "unknown",
      `No Links in the dump of ${withoutLinks.name}, so the path of ${plural(mirrors.length, "mirror")} is not known`,
    ];
  const lead = warnings > 0 ? `Nothing is known to fail, with ${plural(warnings, "warning")}` : "No fault found";
  if (count("unknown") > 0)
    return ["unknown", `${lead}, but ${share(count("unknown"), mirrors.length)} not fully known`];
  if (count("untested") > 0)
    return ["untested", `${lead}; ${share(count("untested"), mirrors.length)} not confirmed by a probe`];
  const standing = causes.find(({ finding }) => finding.severity === "warning" && !finding.acknowledged);
  if (standing) return ["degraded", `No mirror is known to fail, but ${asClause(standing.finding.summary)}`];
  return ["working", `${lead}: ${share(mirrors.length, mirrors.length)} confirmed ${proofWords(mirrors)}`];
}

/** The one sentence that the overview and the text report lead with. */
export function headlineOf(parts: Parts): Report["headline"] {
  const [status, text] = aboutMirrors(parts);
  const unread = parts.clusters.filter(
    (cluster) => isUnreadable(cluster) || cluster.state === "loading" || cluster.state === "stale",
  );
  if (unread.length === 0 || parts.mirrors.length === 0) return { status, text: `${text}.` };
  // What is not read may hold the fault, so the sentence never sounds all clear.
  return {
    status: status === "failing" || status === "degraded" ? status : "unknown",
    text: `${text}; there is no current data from ${listed(unread.map(({ name }) => name))}.`,
  };
}
