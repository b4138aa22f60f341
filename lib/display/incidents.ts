// An incident in words, for pages, Markdown and the terminal.
import type { Changes, FieldChange } from "../model/changes";
import type { Incident, IncidentFinding, IncidentSummary, Scene } from "../model/incident";
import { qualifiedName } from "../model/qualified-name";
import { duration, listed, plural } from "../text";
import {
  findingsOf,
  linkOf,
  markedLanes,
  markedLinkLanes,
  numberedWorstFirst,
  type MarkedLane,
  type NumberedFinding,
} from "./lanes";

export const INCIDENT_STATUS_WORDS = { failing: "failing", degraded: "degraded", "at-risk": "at risk" };

export function placeText({ cluster, links }: IncidentSummary): string {
  const [link, ...others] = links;
  if (!link) return cluster;
  return others.length === 0 ? `${link.cluster} → ${link.target}` : `${plural(links.length, "Link")} in ${cluster}`;
}

/** Where its start or end was not seen, it lasted longer than is known. */
export function lengthText({ startedAt, isStartSeen, endedAt, statusAfter, lastSeenAt }: IncidentSummary): string {
  const isWhole = isStartSeen && (endedAt === null || statusAfter !== null);
  const ms = Date.parse(endedAt ?? lastSeenAt) - Date.parse(startedAt);
  return isWhole ? duration(Math.max(1000, ms)) : `at least ${duration(ms)}`;
}

export function failedCallsText({ failedCalls }: IncidentSummary): string {
  if (failedCalls === null) return "none read";
  return failedCalls === 0 ? "none seen" : `about ${Number(failedCalls.toPrecision(2)).toLocaleString("en-US")}`;
}

const AFTERWARDS: Record<NonNullable<IncidentSummary["statusAfter"]>, string> = {
  working: "Traffic was confirmed to work again.",
  untested: "The fault was no longer seen, but nothing confirmed that traffic works.",
  unknown: "The fault was no longer seen, but the status was unknown. It may not be fixed.",
  degraded: "This fault was no longer seen. The status was still degraded, for another reason.",
  failing: "This fault was no longer seen. The status was still failing, for another reason.",
  absent: "The fault was gone because what it affected was deleted.",
};

const STILL_STANDING: Record<NonNullable<IncidentSummary["findingAfter"]>, string> = {
  acknowledged: "The finding was acknowledged. It was not fixed.",
  outage: "The warning turned into an outage, which is an incident of its own.",
  warning: "The finding became a warning, with no harm seen.",
};

/** An incident that nothing watched any more is not known to have ended. */
export function endLabel({ endedAt, statusAfter }: IncidentSummary): string {
  return endedAt !== null && statusAfter === null ? "Last seen" : "Ended";
}

export function endText({ endedAt, statusAfter, findingAfter }: IncidentSummary): string | undefined {
  if (endedAt === null) return undefined;
  if (findingAfter) return STILL_STANDING[findingAfter];
  return statusAfter ? AFTERWARDS[statusAfter] : "mirrorpath stopped watching. The fault may have continued.";
}

export function returnsText({ returns }: IncidentSummary): string | undefined {
  return returns > 0 ? `It went away and came back ${returns === 1 ? "once" : `${returns} times`}.` : undefined;
}

/** Among several findings, it tells the cause from what a rollout showed in passing. */
export function seenText({ firstSeenAt, lastSeenAt }: IncidentFinding, incident: Incident): string | undefined {
  if (incident.findings.length === 1) return undefined;
  if (incident.endedAt === null && lastSeenAt === incident.lastSeenAt) return "Still there.";
  const ms = Date.parse(lastSeenAt) - Date.parse(firstSeenAt);
  return ms < 1000 ? "Seen only for a moment." : `Seen over ${duration(ms)}.`;
}

export interface StoryEntry {
  at: string;
  /** Those that came at this time. None for the end. */
  findings: Incident["findings"];
  /** Null if there is nothing worth saying. */
  changes: Changes | null;
}

/** The findings by the time at which they came, and then the end. */
export function storyOf({ findings, endedAt, changesAtEnd }: Incident): StoryEntry[] {
  const times = [...new Set(findings.map(({ firstSeenAt }) => firstSeenAt))];
  const entries = times.map((at, index): StoryEntry => {
    const own = findings.filter(({ firstSeenAt }) => firstSeenAt === at);
    const changes = own.find((one) => one.changes)?.changes ?? null;
    return { at, findings: own, changes: index === 0 || changes?.fields.length ? changes : null };
  });
  return endedAt === null ? entries : [...entries, { at: endedAt, findings: [], changes: changesAtEnd }];
}

/** The line above a list of changes, or in its place if there are none. */
export function changesHeading({ since, until, fields }: Changes): string {
  const span = `the ${duration(Math.max(1000, Date.parse(until) - Date.parse(since)))} before`;
  return fields.length > 0 ? `Changed in ${span}:` : `Nothing that mirrorpath reads for this path changed in ${span}.`;
}

export function changedObjectText({ object }: FieldChange): string {
  return object.kind === "Cluster"
    ? `Cluster ${object.name}`
    : `${object.kind} ${qualifiedName(object)} in ${object.cluster}`;
}

/** `quoted` sets a field or a value apart. */
export function changeText({ field, before, after }: FieldChange, quoted = (text: string): string => text): string {
  if (field === "") return after === null ? "was deleted" : "was created";
  const [was, is] = [before, after].map((value) => (value === null ? "not set" : quoted(value)));
  return `${quoted(field)}: ${was ?? ""} → ${is ?? ""}`;
}

export function namesText(named: Incident["mirrors"], most: number): string {
  return listed(named.map(qualifiedName), most);
}

export function scenePath(scene: Scene): { lanes: MarkedLane[]; findings: NumberedFinding[] } {
  const { mirror, hops, links } = scene;
  if (mirror) {
    const findings = findingsOf(scene, mirror);
    return { lanes: markedLanes(linkOf(scene, mirror), mirror, findings), findings };
  }
  const findings = numberedWorstFirst(scene.findings, { links, mirrors: [] });
  return { lanes: links[0] ? markedLinkLanes(links[0], hops, findings) : [], findings };
}
