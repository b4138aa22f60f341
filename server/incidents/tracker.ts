// Follows the incidents that this process sees, from one moment to the next.
import { randomBytes } from "node:crypto";
import { groupBy, sumOf, type NonEmpty } from "@/lib/collections";
import { joinedFocus, type Focus } from "@/lib/history/focus";
import { homeOf, isRisk, merged, QUIET_MS, rankOf, type IncidentRecord } from "@/lib/incidents/record";
import { findingAfter, possibleCallers, sightingOf, statusAfter } from "@/lib/incidents/sighting";
import { focusOf, troublesIn, type Trouble } from "@/lib/incidents/troubles";
import type { Moment } from "@/lib/views/view";
import { Sight } from "./sight";

/** A warning that does no harm yet makes an incident once it has stood this long, which is before its alert fires. */
export const RISK_AFTER_MS = 10 * 60_000;
/** Probes take a moment to confirm a recovery. */
const SETTLING_MS = 60_000;
const MOST_IN_FOCUS = 3;

/** This process's own record of an incident. */
export interface Draft {
  record: IncidentRecord;
  /** It has changed in more than its times and counts since it was stored. */
  hasNews: boolean;
  /** It was last seen before a gap in watching, so its end is not this process's to say. */
  isDormant: boolean;
  /** Where to look for what changed at its end. */
  focuses: Focus[];
  failingCallsPerSecond: number | undefined;
  /** Its count of calls, which starts anew after a gap. */
  counter: string;
}

/** When a trouble was first seen, and whether that was when it began. */
interface Start {
  since: string;
  isStartSeen: boolean;
}

export type Observation =
  | { kind: "trouble"; draft: Draft; troubles: NonEmpty<Trouble>; fresh: Trouble[] }
  | { kind: "end"; draft: Draft; focus: Focus };

export function randomId(): string {
  return randomBytes(5).toString("hex");
}

function keyOf({ id, status }: Pick<Trouble, "id" | "status">): string {
  return `${status === "at-risk" ? "risk" : "harm"} ${id}`;
}

function draftOf(record: IncidentRecord): Draft {
  return { record, hasNews: false, isDormant: true, focuses: [], failingCallsPerSecond: undefined, counter: "" };
}

function newsOf({ findings, mirrors, callers, end }: IncidentRecord): string {
  return [findings.length, sumOf(findings, rankOf), mirrors.length, callers.length, end?.at, end?.status].join();
}

/** Carries what was last seen of a draft up to a time. */
function continued({ record, counter: by, failingCallsPerSecond: rate }: Draft, at: string): IncidentRecord {
  const from = record.lastSeenAt;
  const count = record.counts.find((one) => one.by === by) ?? { by, from, failed: 0 };
  const failed = count.failed + ((rate ?? 0) * Math.max(0, Date.parse(at) - Date.parse(from))) / 1000;
  const counts = rate === undefined ? [] : [{ ...count, until: at, failed }];
  return merged(record, { ...record, mirrors: [], stretches: [{ from, until: at }], counts });
}

export class Tracker {
  private readonly sight = new Sight();
  private drafts: Draft[] = [];
  private homes = new Map<string, Draft>();
  /** Of each standing warning. */
  private risks = new Map<string, Start>();

  /** Takes incidents that were stored before this process started, in case they go on. */
  resume(records: IncidentRecord[]): void {
    this.drafts.push(...records.map(draftOf));
  }

  /** `isFirst`: nothing was watching just before. */
  observe(moment: Moment, isFirst: boolean): Observation[] {
    const at = moment.report.takenAt;
    if (isFirst) this.pause();
    this.sight.follow(moment.report, isFirst);
    this.drafts = this.drafts.filter(({ record }) => Date.parse(at) - Date.parse(record.lastSeenAt) <= QUIET_MS);
    const troubles = this.withoutYoungRisks(troublesIn(moment.report), at);
    // A cause on several Links comes first, so that what else is on those joins it.
    const widestFirst = troubles.toSorted((a, b) => b.links.length - a.links.length);
    this.homes = new Map(widestFirst.map((trouble) => [keyOf(trouble), this.homeFor(trouble, at)]));
    const byDraft = groupBy(troubles, (trouble) => this.homes.get(keyOf(trouble)));
    return this.drafts.flatMap((draft) => {
      const [own, before] = [byDraft.get(draft), newsOf(draft.record)];
      const observation = own ? this.seen(draft, own, moment) : this.unseen(draft, moment);
      draft.hasNews ||= newsOf(draft.record) !== before;
      return observation ?? [];
    });
  }

  /** Those that this process may yet change. */
  get active(): Draft[] {
    return this.drafts.filter(({ isDormant }) => !isDormant);
  }

  private pause(): void {
    for (const draft of this.drafts) draft.isDormant = true;
    this.homes.clear();
    this.risks.clear();
  }

  private startOf(trouble: Trouble, at: string): Start {
    return this.risks.get(trouble.id) ?? { since: at, isStartSeen: this.sight.wouldHaveSeen(trouble) };
  }

  private withoutYoungRisks(troubles: Trouble[], at: string): Trouble[] {
    const risks = troubles.filter(({ status }) => status === "at-risk");
    this.risks = new Map(risks.map((risk) => [risk.id, this.startOf(risk, at)]));
    const known = new Set(
      this.drafts.flatMap(({ record }) => (isRisk(record) ? record.findings.map(({ id }) => id) : [])),
    );
    const hasStood = (id: string): boolean =>
      Date.parse(at) - Date.parse(this.risks.get(id)?.since ?? at) >= RISK_AFTER_MS;
    return troubles.filter(({ id, status }) => status !== "at-risk" || known.has(id) || hasStood(id));
  }

  private homeFor(trouble: Trouble, at: string): Draft {
    const known = this.homes.get(keyOf(trouble));
    if (known) return known;
    const { since, isStartSeen } = this.startOf(trouble, at);
    const record = { ...sightingOf([trouble], since), isStartSeen, id: `${at.slice(0, 10)}-${randomId()}` };
    const home = homeOf({ ...record, lastSeenAt: at }, this.drafts);
    if (home) return home;
    const draft = { ...draftOf(record), isDormant: false, hasNews: true };
    this.drafts.push(draft);
    return draft;
  }

  private seen(draft: Draft, troubles: NonEmpty<Trouble>, { snapshot, report }: Moment): Observation {
    const { record: before, isDormant } = draft;
    const at = report.takenAt;
    const isOpening = draft.counter === "" && !isDormant;
    const known = new Set(isOpening ? [] : before.findings.map(({ id }) => id));
    const fresh = troubles.filter(({ id }) => !known.has(id));
    if (isOpening || isDormant) draft.counter = randomId();
    const sighting = { ...sightingOf(troubles, at), returns: before.returns + Number(before.end !== null) };
    draft.record = merged(before.end || isDormant ? before : continued(draft, at), sighting);
    if (isOpening || draft.record.mirrors.length > before.mirrors.length)
      draft.record = merged(draft.record, { ...sighting, callers: possibleCallers(snapshot, sighting.mirrors) });
    draft.focuses = [
      ...draft.focuses,
      ...(draft.focuses.length > 0 ? fresh : troubles).slice(0, MOST_IN_FOCUS).map(focusOf),
    ].slice(0, MOST_IN_FOCUS);
    const isCalled = troubles.some(({ mirrors }) => mirrors.some(({ calls }) => calls));
    draft.failingCallsPerSecond = isCalled ? sumOf(troubles, (one) => one.failingCallsPerSecond ?? 0) : undefined;
    draft.isDormant = false;
    return { kind: "trouble", draft, troubles, fresh };
  }

  private unseen(draft: Draft, { report }: Moment): Observation | undefined {
    const { record } = draft;
    if (draft.isDormant) return undefined;
    if (record.end) {
      if (Date.parse(report.takenAt) - Date.parse(record.end.at) <= SETTLING_MS)
        draft.record = { ...record, end: { ...record.end, status: statusAfter(record, report) } };
      return undefined;
    }
    // The clock may have been set back since it was last seen.
    const at = new Date(Math.max(Date.parse(report.takenAt), Date.parse(record.lastSeenAt) + 1)).toISOString();
    const end = { at, status: statusAfter(record, report), finding: findingAfter(record, report), changes: null };
    draft.record = { ...continued(draft, at), end };
    return { kind: "end", draft, focus: joinedFocus(draft.focuses) };
  }
}
