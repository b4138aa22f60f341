// Incidents for a terminal. Every line passes through `printable`, so text from a cluster cannot act on it.
import { present } from "@/lib/collections";
import {
  changedObjectText,
  changesHeading,
  changeText,
  endLabel,
  endText,
  failedCallsText,
  INCIDENT_STATUS_WORDS,
  lengthText,
  namesText,
  placeText,
  returnsText,
  seenText,
  storyOf,
} from "@/lib/display/incidents";
import type { Changes } from "@/lib/model/changes";
import type { Incident, IncidentList, IncidentStatus, IncidentSummary } from "@/lib/model/incident";
import { listed, printable, utcTime } from "@/lib/text";
import { ownCommand } from "../program-name";
import { styled, type Style } from "./output";

const STYLES: Record<IncidentStatus, Style> = { failing: "red", degraded: "yellow", "at-risk": "yellow" };
const HEADINGS = ["ID", "STARTED", "LENGTH", "STATUS", "WHERE", "MIRRORS", "FINDINGS"];
const MOST_NAMES = 8;
const MOST_CHANGES = 10;

function timeOf(time: string): string {
  return utcTime(Date.parse(time));
}

function cellsOf(incident: IncidentSummary): string[] {
  const { id, startedAt, endedAt, status, mirrorCount, codes, title } = incident;
  return [
    ...[id, timeOf(startedAt), `${lengthText(incident)}${endedAt === null ? ", ongoing" : ""}`],
    ...[status, placeText(incident), String(mirrorCount), listed(codes, 3) || title],
  ].map(printable);
}

export function incidentTable({ incidents, total }: IncidentList, isColoured: boolean): string {
  if (incidents.length === 0) return "No incidents.\n";
  const rows = incidents.map(cellsOf);
  const widths = HEADINGS.map((heading, column) =>
    Math.max(heading.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  const lineOf = (cells: string[]): string =>
    cells
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd();
  const lines = incidents.map((one) =>
    styled(STYLES[one.status], lineOf(cellsOf(one)), isColoured && one.endedAt === null),
  );
  const rest = total > incidents.length ? [`${total - incidents.length} older ones are not shown. Raise --limit.`] : [];
  return `${[lineOf(HEADINGS), ...lines, "", ...rest, `For the details of one: ${ownCommand("incidents ID")}`].join("\n")}\n`;
}

function changeLines(changes: Changes): string[] {
  const { fields, omitted } = changes;
  const rest = omitted + Math.max(0, fields.length - MOST_CHANGES);
  return [
    `    ${changesHeading(changes)}`,
    ...fields.slice(0, MOST_CHANGES).map((change) => `      ${changedObjectText(change)} ${changeText(change)}`),
    ...(rest > 0 ? [`      and ${rest} more`] : []),
  ];
}

export function incidentText(incident: Incident, isColoured: boolean): string {
  const { id, status, title, summary, startedAt, isStartSeen, endedAt, mirrors, callers } = incident;
  const [seen, possible] = [callers.filter(({ isSeen }) => isSeen), callers.filter(({ isSeen }) => !isSeen)];
  const story = storyOf(incident).flatMap(({ at, findings, changes }) => [
    timeOf(at),
    ...findings
      .slice(0, MOST_NAMES)
      .map(
        (one) => `  ${[one.summary, one.code && `[${one.code}]`, seenText(one, incident)].filter(present).join(" ")}`,
      ),
    findings.length > MOST_NAMES && `  and ${findings.length - MOST_NAMES} more`,
    findings.length === 0 && `  ${endLabel(incident)}. ${endText(incident) ?? ""}`,
    ...(changes ? changeLines(changes) : []),
  ]);
  const lines = [
    summary,
    "",
    `Started       ${timeOf(startedAt)}${isStartSeen ? "" : " or earlier"}`,
    `Length        ${lengthText(incident)}${endedAt === null ? ", ongoing" : ""}. ${returnsText(incident) ?? ""}`.trimEnd(),
    mirrors.length > 0 && `Mirrors       ${namesText(mirrors, MOST_NAMES)}`,
    seen.length > 0 && `Callers       ${namesText(seen, MOST_NAMES)}`,
    possible.length > 0 && `May call      ${namesText(possible, MOST_NAMES)}`,
    `Failed calls  ${failedCallsText(incident)}`,
    "",
    ...story,
    "",
    `For its path, evidence and fix: ${ownCommand(`incidents ${id} -o markdown`)}`,
  ];
  const heading = printable(`${title}: ${placeText(incident)}, ${INCIDENT_STATUS_WORDS[status]}`);
  return `${[styled(STYLES[status], heading, isColoured), ...lines.filter(present).map(printable)].join("\n")}\n`;
}
