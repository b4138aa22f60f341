// An incident as it is stored. Records of one incident merge in any order and any number of times, so that a process
// can add each moment to its own record, and replicas can add theirs to the stored one.
import { groupBy, indexBy, only, present, sortBy, unique, uniqueBy, type NonEmpty } from "../collections";
import type { Changes } from "../model/changes";
import type { Incident, IncidentFinding, IncidentStatus, IncidentSummary, Scene } from "../model/incident";
import { keyOf } from "../model/mirror-id";
import { INCIDENT_STATUSES } from "../model/vocabulary";

/** Trouble that comes back within this time belongs to the same incident. */
export const QUIET_MS = 5 * 60_000;
/** An incident that has had no new finding for this long takes in no other cause, or one old fault would hide all. */
export const CHRONIC_MS = 3600_000;
/** An incident that no process has seen for this long is no longer known to go on. */
export const UNWATCHED_MS = 90_000;
const MOST = { findings: 1000, callers: 500, stretches: 200 };

/** The failed calls that one process counted. */
export interface CallCount {
  by: string;
  from: string;
  until: string;
  failed: number;
}

export interface IncidentEnd {
  at: string;
  status: NonNullable<IncidentSummary["statusAfter"]>;
  finding?: IncidentSummary["findingAfter"];
  changes: Changes | null;
}

export interface IncidentRecord
  extends
    Pick<Incident, "id" | "cluster" | "links" | "startedAt" | "isStartSeen" | "lastSeenAt" | "returns">,
    Pick<Incident, "findings" | "mirrors" | "callers" | "stretches"> {
  readonly end: IncidentEnd | null;
  readonly counts: readonly CallCount[];
}

export function rankOf({ status }: { status: IncidentStatus }): number {
  return INCIDENT_STATUSES.indexOf(status);
}

/** A warning that does no harm yet is an incident of its own, apart from any outage on its Link. */
export function isRisk({ findings }: Pick<IncidentRecord, "findings">): boolean {
  return findings.every(({ status }) => status === "at-risk");
}

function later(one: string, other: string): string {
  return one > other ? one : other;
}

function msBetween(from: string, until: string): number {
  return Date.parse(until) - Date.parse(from);
}

function isNear(one: IncidentRecord, other: IncidentRecord): boolean {
  const gaps = [msBetween(one.lastSeenAt, other.startedAt), msBetween(other.lastSeenAt, one.startedAt)];
  return isRisk(one) === isRisk(other) && gaps.every((gap) => gap <= QUIET_MS);
}

/** A finding that is long over does not count, or a standing fault beside it would swallow its every return. */
function sharesFinding(known: IncidentRecord, part: IncidentRecord): boolean {
  const own = indexBy(part.findings, ({ id }) => id);
  return known.findings.some(({ id, lastSeenAt }) => {
    const same = own.get(id);
    return same !== undefined && msBetween(lastSeenAt, same.firstSeenAt) <= QUIET_MS;
  });
}

function takesIn(known: IncidentRecord, { links, startedAt }: IncidentRecord): boolean {
  const isNew = ({ firstSeenAt }: IncidentFinding): boolean => {
    // One that was there when watching began may be weeks old.
    const isOfUnknownAge = !known.isStartSeen && firstSeenAt === known.startedAt;
    return Math.abs(msBetween(firstSeenAt, startedAt)) < (isOfUnknownAge ? QUIET_MS : CHRONIC_MS);
  };
  return (
    !isRisk(known) && known.links.some((link) => links.some(({ id }) => id === link.id)) && known.findings.some(isNew)
  );
}

/** Which of some incidents a record is a part of: the one with the same cause, or else one on the same Link. */
export function homeOf<Known extends { record: IncidentRecord }>(
  part: IncidentRecord,
  all: Known[],
): Known | undefined {
  const near = all.filter(({ record }) => isNear(record, part));
  return near.find(({ record }) => sharesFinding(record, part)) ?? near.find(({ record }) => takesIn(record, part));
}

/** It keeps the words that it had when it was first at its worst. */
function mergedFinding(versions: NonEmpty<IncidentFinding>): IncidentFinding {
  const inOrder = sortBy(versions, ({ firstSeenAt }) => firstSeenAt);
  return {
    ...inOrder.reduce((worst, one) => (rankOf(one) < rankOf(worst) ? one : worst)),
    firstSeenAt: (inOrder[0] ?? versions[0]).firstSeenAt,
    lastSeenAt: versions.map(({ lastSeenAt }) => lastSeenAt).reduce(later),
    changes: inOrder.map(({ changes }) => changes).find(present) ?? null,
  };
}

/** Past the limit, the shortest pauses are filled in. */
function mergedStretches(all: Incident["stretches"]): Incident["stretches"] {
  const joined = (stretches: Incident["stretches"], longestPauseMs: number): Incident["stretches"] => {
    const kept: { from: string; until: string }[] = [];
    for (const stretch of stretches) {
      const last = kept.at(-1);
      if (last && msBetween(last.until, stretch.from) <= longestPauseMs) last.until = later(last.until, stretch.until);
      else kept.push({ ...stretch });
    }
    return kept;
  };
  let stretches = joined(
    sortBy(all, ({ from }) => from),
    0,
  );
  for (let pauseMs = 1000; stretches.length > MOST.stretches; pauseMs *= 2) stretches = joined(stretches, pauseMs);
  return stretches;
}

/** The id is that of `known`. Where the two differ on one end or one count, `news` is the later word. */
export function merged(known: IncidentRecord, news: IncidentRecord): IncidentRecord {
  const [first, second] = news.startedAt < known.startedAt ? [news, known] : [known, news];
  const lastSeenAt = later(known.lastSeenAt, news.lastSeenAt);
  const ends = [known.end, news.end].filter(present).filter(({ at }) => at > lastSeenAt);
  const end = sortBy(ends, ({ at }) => at).at(-1);
  const findings = [...groupBy([...first.findings, ...second.findings], ({ id }) => id).values()].map(mergedFinding);
  const callers = sortBy([...first.callers, ...second.callers], ({ isSeen }) => String(Number(!isSeen)));
  return {
    id: known.id,
    cluster: first.cluster,
    startedAt: first.startedAt,
    isStartSeen: first.isStartSeen,
    lastSeenAt,
    returns: Math.max(known.returns, news.returns),
    end: end ? { ...end, changes: end.changes ?? ends.map(({ changes }) => changes).find(present) ?? null } : null,
    links: uniqueBy([...first.links, ...second.links], ({ id }) => id),
    findings: sortBy(findings, ({ firstSeenAt }) => firstSeenAt).slice(0, MOST.findings),
    mirrors: uniqueBy([...first.mirrors, ...second.mirrors], keyOf),
    callers: uniqueBy(callers, keyOf).slice(0, MOST.callers),
    stretches: mergedStretches([...known.stretches, ...news.stretches]),
    counts: uniqueBy(sortBy([...known.counts, ...news.counts], ({ until }) => until).reverse(), ({ by }) => by),
  };
}

/** Replicas count the same calls, so each time is taken from only one of them. */
function failedCallsIn(counts: IncidentRecord["counts"]): number | null {
  let [total, countedUntil] = [0, ""];
  for (const { from, until, failed } of sortBy(counts, (count) => count.from)) {
    if (until <= countedUntil) continue;
    total += from >= countedUntil ? failed : (failed * msBetween(countedUntil, until)) / msBetween(from, until);
    countedUntil = until;
  }
  return counts.length > 0 ? Math.round(total) : null;
}

/** Worst first, and otherwise in the order in which they came. */
export function worstFindings({ findings }: Pick<IncidentRecord, "findings">): IncidentFinding[] {
  return findings.toSorted((a, b) => rankOf(a) - rankOf(b));
}

export function summaryOf(record: IncidentRecord): IncidentSummary {
  const { id, cluster, links, startedAt, isStartSeen, lastSeenAt, returns, end, findings } = record;
  const { status = "degraded", title = "", summary = "" } = worstFindings(record)[0] ?? {};
  return {
    ...{ id, status, title, summary, cluster, link: only(links)?.name ?? null, links },
    codes: unique(findings.map(({ code }) => code).filter(present)),
    ...{ startedAt, isStartSeen, endedAt: end?.at ?? null, statusAfter: end?.status ?? null, lastSeenAt, returns },
    ...(end?.finding && { findingAfter: end.finding }),
    mirrorCount: record.mirrors.length,
    failedCalls: failedCallsIn(record.counts),
  };
}

/** One that nobody watches any more ends where it was last seen, with no status after it. */
export function asOf(summary: IncidentSummary, now: number): IncidentSummary {
  const isUnwatched = summary.endedAt === null && now - Date.parse(summary.lastSeenAt) > UNWATCHED_MS;
  return isUnwatched ? { ...summary, endedAt: summary.lastSeenAt } : summary;
}

export function incidentOf(summary: IncidentSummary, record: IncidentRecord, scenes: Scene[]): Incident {
  const { findings, mirrors, callers, stretches, end } = record;
  const ids = worstFindings(record).map(({ id }) => id);
  const inOrder = scenes.toSorted((a, b) => ids.indexOf(a.finding) - ids.indexOf(b.finding));
  return { ...summary, findings, mirrors, callers, stretches, changesAtEnd: end?.changes ?? null, scenes: inOrder };
}
