// The report for a terminal. Every line passes through `printable`, so text from a cluster cannot act on it.
import { groupBy, present, sortBy } from "@/lib/collections";
import { qualifiedName } from "@/lib/model/objects";
import { OUTCOME_WORDS, probeName, shortResult } from "@/lib/evidence/words";
import { callerText, edgeTrafficText, farSideText, samplingText, unreadProxyLines } from "@/lib/display/calls";
import { dataDates } from "@/lib/display/data-dates";
import { gapLinesOf } from "@/lib/verdict/gap-lines";
import {
  acknowledgedText,
  LANE_NAMES,
  linkOf,
  markedLanes,
  memberPath,
  type MarkedLane,
  type NumberedFinding,
} from "@/lib/display/lanes";
import {
  STATUSES,
  type Fix,
  type LinkReport,
  type MirrorReport,
  type Report,
  type Severity,
  type Status,
} from "@/lib/model/report";
import { remarksOn } from "@/lib/display/remarks";
import { listed, plural, printable } from "@/lib/text";
import { ownCommand } from "../program-name";
import { styled, type Style } from "./output";

type Line = string | [Style, string];

const MOST_CALLERS = 10;
const LOOKS: Record<Status | Severity, [mark: string, Style]> = {
  failing: ["✖", "red"],
  error: ["✖", "red"],
  degraded: ["▲", "yellow"],
  warning: ["▲", "yellow"],
  unknown: ["?", "bold"],
  untested: ["○", "bold"],
  info: ["i", "gray"],
  working: ["✔", "green"],
};

function marked(state: Status | Severity, text: string, indent = ""): Line {
  const [mark, style] = LOOKS[state];
  return [style, `${indent}${mark} ${text}`];
}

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
  const probes = [...(mirror.request ? [mirror.request] : []), ...(link?.probes ?? [])].map(
    ({ target, outcome, detail, latencyMs, origin, counts }) => {
      const how = outcome === "passed" ? ` in ${latencyMs ?? 0} ms` : ` (${detail})`;
      return `    ${probeName(target)} from ${origin.label} ${OUTCOME_WORDS[outcome]}${how}${counts || outcome === "inconclusive" ? "" : "; this blames nothing"}`;
    },
  );
  const remarks = remarksOn(link, mirror).map(({ text, disagrees }): Line =>
    disagrees ? marked("warning", text, "  ") : `  ${text}`,
  );
  return [...(probes.length > 0 ? ["  Probes:", ...probes] : []), ...remarks];
}

function callLines({ calls, callers }: MirrorReport): Line[] {
  if (!calls) return [];
  const more = callers.length - MOST_CALLERS;
  return [
    ...(callers.length > 0 ? ["  Callers:"] : []),
    ...callers.slice(0, MOST_CALLERS).map((caller) => marked(caller.status, callerText(caller), "    ")),
    ...(more > 0 ? [`    and ${more} more, which -o json has`] : []),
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
    ...(alike.length > 0
      ? [
          `  So ${alike.length === 1 ? "is" : "are"} ${listed(
            alike.map(({ namespace, name }) => `${namespace}/${name}`),
            10,
          )}.`,
        ]
      : []),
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

function fixLines({ title, steps, disturbs, guesses, notes, undo }: Fix, index: number): Line[] {
  return [
    "",
    ["bold", `  ${index === 0 ? "Fix" : "Or"}: ${title}`],
    ...steps.map(({ text }, number) => `    ${number + 1}. ${text}`),
    "",
    // One block with nothing else in it, in the first column: zsh takes no comments, and a here-document no indent.
    ...steps.flatMap(({ command }) => command.split("\n")),
    "",
    `  Disturbs: ${disturbs}`,
    ...guesses.map((guess) => `  Guessed: ${guess}`),
    ...notes.map((note) => `  Note: ${note}`),
    ...undo.map(({ command }): Line => ["gray", `  Undo: ${command}`]),
  ];
}

function findingLines({ number, finding }: NumberedFinding): Line[] {
  const { severity, code, lane, from, to, summary, explanation, measuredFrom, evidence, fixes } = finding;
  return [
    "",
    marked(severity, `[${number}] ${severity} ${code}, on the ${lane} lane from ${from} to ${to}`),
    `  ${summary}`,
    `  ${explanation}`,
    ...[acknowledgedText(finding)].filter(present).map((text): Line => ["bold", `  ${text}`]),
    `  ${measuredFrom ? `Measured from ${measuredFrom}` : "Read from configuration"}:`,
    ...evidence.flatMap((item) => [
      `    ${item.cluster}: ${item.kind} ${qualifiedName(item)}, ${item.field}`,
      `      is        ${item.observed}`,
      `      should be ${item.expected}`,
    ]),
    ...fixes.flatMap(fixLines),
  ];
}

function unmirroredLines({ unmirrored }: Report): Line[] {
  const byReason = groupBy(unmirrored, ({ linkId, reason }) => `${linkId}\n${reason}`);
  return [...byReason.values()].flatMap((alike): Line[] => {
    const [{ cluster, mirror, reason }] = alike;
    const names = listed(
      alike.map(({ namespace, name }) => `${namespace}/${name}`),
      10,
    );
    return [
      "",
      marked("unknown", `${names} in ${cluster} ${alike.length === 1 ? "has" : "have"} no mirror in ${mirror.cluster}`),
      `  ${reason}`,
    ];
  });
}

function gapLines({ clusters, notEvaluated, findings }: Report): Line[] {
  const sampling = samplingText(clusters);
  const unnamed = clusters.filter(
    ({ name, context }) =>
      context === null &&
      findings.some(({ fixes }) => fixes.some(({ steps }) => steps.some(({ cluster }) => cluster === name))),
  );
  return [
    ...clusters.flatMap(({ notice }): Line[] =>
      notice
        ? [
            "",
            marked("warning", notice.title),
            `  ${notice.cause}`,
            `  ${notice.nextStep}`,
            ...(notice.command ? [notice.command] : []),
          ]
        : [],
    ),
    ...(notEvaluated.length > 0 ? [""] : []),
    ...gapLinesOf(notEvaluated).map(
      ({ cluster, reason, permission, codes }) =>
        `${plural(codes.length, "rule")} not evaluated for ${cluster}: ${reason}${permission ? ` (needs ${permission})` : ""}`,
    ),
    ...(sampling ? ["", `Proxies' metrics: ${sampling}`] : []),
    ...clusters.flatMap(unreadProxyLines),
    ...(unnamed.length > 0
      ? [
          "",
          `The commands assume that your kubectl contexts are named as the clusters are: ${listed(unnamed.map(({ name }) => name))}.`,
        ]
      : []),
  ];
}

export function textReport(report: Report, isColoured: boolean): string {
  const numbered = report.findings.map((finding, index) => ({ number: index + 1, finding }));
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
  const lines: Line[] = [
    marked(report.headline.status, report.headline.text),
    `  Seen at ${dataDates(report.takenAt, report.clusters)}.`,
    ...[...groups.values()].flatMap((mirrors) => pathLines(report, mirrors, numbered)),
    ...unmirroredLines(report),
    ...numbered.flatMap(findingLines),
    ...(numbered.length > 0 ? ["", `For more on a finding: ${ownCommand("explain CODE")}`] : []),
    ...gapLines(report),
  ];
  const render = (line: Line): string => {
    if (typeof line === "string") return printable(line);
    return styled(line[0], printable(line[1]), isColoured);
  };
  return `${lines.map(render).join("\n")}\n`;
}
