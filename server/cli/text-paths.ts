// Mirrors' paths, drawn for a terminal.
import { groupBy, sortBy } from "@/lib/collections";
import { callerText, edgeTrafficText, farSideText } from "@/lib/display/calls";
import {
  LANE_NAMES,
  linkOf,
  markedLanes,
  memberPath,
  probesOf,
  type MarkedLane,
  type NumberedFinding,
} from "@/lib/display/lanes";
import { remarksOn } from "@/lib/display/remarks";
import { OUTCOME_WORDS, probeName, shortResult } from "@/lib/evidence/words";
import { qualifiedName } from "@/lib/model/qualified-name";
import { STATUSES, type LinkReport, type MirrorReport, type Report } from "@/lib/model/report";
import { listed } from "@/lib/text";
import { marked, type Line } from "./text-lines";

const MOST_CALLERS = 10;
const MOST_NAMES = 10;

function laneLines({ lane, status, hops }: MarkedLane): Line[] {
  const clusterWidth = Math.max(...hops.map(({ hop }) => (hop.cluster ?? "between").length));
  const margin = " ".repeat(clusterWidth + 6);
  const lines = hops.flatMap(({ hop, findings, traffic }, index): Line[] => {
    const cluster = index > 0 && hops[index - 1]?.hop.cluster === hop.cluster ? "" : (hop.cluster ?? "between");
    const joint = !hop.resolved ? "?" : "●";
    const port = hop.in.port === null ? "" : ` :${hop.in.port}`;
    return [
      ...(traffic ? [`${margin}│ ${edgeTrafficText(traffic)}`] : []),
      ...findings.map(({ number, finding }) => marked(finding.severity, `◀── [${number}] ${finding.title}`, margin)),
      `    ${cluster.padEnd(clusterWidth)}  ${joint} ${hop.kind.padEnd(15)}${hop.title}${port}${hop.note ? `  (${hop.note})` : ""}${hop.probe ? `  [${shortResult(hop.probe)}]` : ""}`,
    ];
  });
  return [`  ${LANE_NAMES[lane]}: ${status}`, ...lines];
}

/** A quiet side lane takes one line. */
function laneSummary({ lane, status, hops }: MarkedLane): Line {
  return `  ${LANE_NAMES[lane]}: ${status}  ${hops.map(({ hop }) => `${hop.resolved ? "" : "?"}${hop.kind}`).join(" → ")}`;
}

function measuredLines(link: LinkReport | undefined, mirror: MirrorReport): Line[] {
  const probes = probesOf(link ? [link] : [], mirror).map(({ target, outcome, detail, latencyMs, origin, counts }) => {
    const how = outcome === "passed" ? ` in ${latencyMs ?? 0} ms` : ` (${detail})`;
    return `    ${probeName(target)} from ${origin.label} ${OUTCOME_WORDS[outcome]}${how}${counts || outcome === "inconclusive" ? "" : "; not counted"}`;
  });
  const remarks = remarksOn(link, mirror).map((text) => `  ${text}`);
  return [...(probes.length > 0 ? ["  Probes:", ...probes] : []), ...remarks];
}

function callLines({ calls, callers }: MirrorReport): Line[] {
  if (!calls) return [];
  const more = callers.length - MOST_CALLERS;
  return [
    ...(callers.length > 0 ? ["  Callers:"] : []),
    ...callers.slice(0, MOST_CALLERS).map((caller) => marked(caller.status, callerText(caller), "    ")),
    ...(more > 0 ? [`    and ${more} more: see -o json`] : []),
    ...[...calls.farSide.map(farSideText), ...calls.notes].map((text) => `  ${text}`),
  ];
}

/** Mirrors that share a Link, a status and their findings share a drawing. */
function pathLines(
  report: Report,
  [mirror, ...alike]: [MirrorReport, ...MirrorReport[]],
  numbered: NumberedFinding[],
): Line[] {
  const link = linkOf(report, mirror);
  const lanes = markedLanes(
    link,
    mirror,
    numbered.filter(({ finding }) => mirror.findings.includes(finding.id)),
  );
  const isLoud = ({ lane, hops }: MarkedLane): boolean =>
    lane === "traffic" || hops.some(({ findings }) => findings.length > 0);
  return [
    "",
    marked(mirror.status, `${mirror.namespace}/${mirror.name} in ${mirror.cluster} is ${mirror.status}`),
    ...(alike.length > 0 ? [`  The same for ${listed(alike.map(qualifiedName), MOST_NAMES)}.`] : []),
    `  ${mirror.reason}`,
    ...lanes.flatMap((lane) => (isLoud(lane) ? laneLines(lane) : [laneSummary(lane)])),
    ...(mirror.members.length > 0 ? ["  Members:"] : []),
    ...mirror.members.map((member) =>
      marked(member.status, `${member.cluster} is ${member.status}: ${memberPath(member)}`, "    "),
    ),
    ...measuredLines(link, mirror),
    ...callLines(mirror),
  ];
}

export function drawnPaths(report: Report, numbered: NumberedFinding[]): Line[] {
  const worstFirst = sortBy(report.mirrors, ({ status }) => String(STATUSES.indexOf(status)));
  const groups = groupBy(worstFirst, (mirror) => {
    const { cluster, link, mode, status, reason, findings, request, traffic, callers, members, reachedThrough } =
      mirror;
    return JSON.stringify([
      cluster,
      link,
      mode,
      status,
      reason,
      findings,
      request,
      traffic,
      callers,
      members,
      reachedThrough,
    ]);
  });
  return [...groups.values()].flatMap((mirrors) => pathLines(report, mirrors, numbered));
}
