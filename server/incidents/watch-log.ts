// Notes each change of a mirror's or a Link's status, and the time in which any would have been seen.
import { groupBy } from "@/lib/collections";
import type { MirrorReport, Report, Status } from "@/lib/model/report";
import { subjectOf, type StatusChange, type WatchNews } from "../database/statuses";
import { randomId } from "./tracker";

/** A watch starts with every status and is deleted whole, so it is kept short enough to expire on time. */
const LONGEST_WATCH_MS = 86_400_000;
const MOST_CHANGES_IN_A_WATCH = 50_000;
/** While the database is away. Beyond this the oldest watches are given up, and show as gaps. */
const MOST_UNSAVED_CHANGES = 150_000;

type State = Pick<StatusChange, "status" | "follows"> & { cluster: string };

function usualStatus(mirrors: MirrorReport[]): Status | null {
  const [most] = [...groupBy(mirrors, ({ status }) => status).values()].sort((a, b) => b.length - a.length);
  return most?.[0].status ?? null;
}

/** A mirror that has its Link's usual status only follows that, so a dead gateway is two rows and not hundreds. */
function statesIn({ links, mirrors }: Report): Map<string, State> {
  const states = new Map<string, State>();
  for (const link of links)
    states.set(subjectOf("link", link), { cluster: link.cluster, status: link.trafficStatus, follows: null });
  for (const [linkId, own] of groupBy(mirrors, (mirror) => mirror.linkId)) {
    const link = links.find(({ id }) => id === linkId);
    const usual = link && { subject: subjectOf("usual", link), status: usualStatus(own) };
    if (usual) states.set(usual.subject, { cluster: own[0].cluster, status: usual.status, follows: null });
    const following = usual && { cluster: own[0].cluster, status: null, follows: usual.subject };
    for (const mirror of own) {
      const { cluster, status } = mirror;
      const state = following && status === usual.status ? following : { cluster, status, follows: null };
      states.set(subjectOf("mirror", mirror), state);
    }
  }
  return states;
}

/** Cheap enough for every moment of a fleet. */
function hasSameStatuses(one: Pick<Report, "links" | "mirrors">, other: Report): boolean {
  const isSame = (mirror: MirrorReport, index: number): boolean => {
    const { name, namespace, linkId, status } = other.mirrors[index] ?? {};
    return (
      mirror.status === status && mirror.name === name && mirror.namespace === namespace && mirror.linkId === linkId
    );
  };
  const linksOf = ({ links }: Pick<Report, "links">): string =>
    links.map((link) => link.id + link.trafficStatus).join();
  return one.mirrors.length === other.mirrors.length && one.mirrors.every(isSame) && linksOf(one) === linksOf(other);
}

export class WatchLog {
  /** Oldest first, each with the changes that are not stored yet. The last one goes on. */
  private watches: WatchNews[] = [];
  private states = new Map<string, State>();
  private last: Pick<Report, "links" | "mirrors"> | undefined;
  private changeCount = 0;

  get hasNews(): boolean {
    return this.watches.length > 1 || !!this.watches[0]?.changes.length;
  }

  /** `isFirst`: nothing was watching just before. */
  record(report: Report, isFirst: boolean): void {
    const at = Date.parse(report.takenAt);
    let watch = isFirst ? undefined : this.watches.at(-1);
    if (watch) watch.lastSeenAt = at;
    if (!watch || at - watch.startedAt > LONGEST_WATCH_MS || this.changeCount > MOST_CHANGES_IN_A_WATCH)
      watch = this.begin(at);
    const { last } = this;
    this.last = { links: report.links, mirrors: report.mirrors };
    if (last && hasSameStatuses(last, report)) return;
    const changes = this.changesTo(statesIn(report), report, at);
    if (last) this.changeCount += changes.length;
    watch.changes = watch.changes.concat(changes);
  }

  /** Makes the next moment begin a new watch, which stores every status again. */
  restate(): void {
    this.changeCount = Infinity;
  }

  /** What there is to store, and the function to call once it is. */
  unsaved(): [WatchNews[], saved: () => void] {
    const taken = this.watches.map((watch) => ({ watch, copy: { ...watch } }));
    const saved = (): void => {
      for (const { watch, copy } of taken) watch.changes = watch.changes.slice(copy.changes.length);
      const done = taken.slice(0, -1).map(({ watch }) => watch);
      this.watches = this.watches.filter((watch) => !done.includes(watch));
    };
    return [taken.map(({ copy }) => copy), saved];
  }

  private begin(at: number): WatchNews {
    const watch = { id: randomId(), startedAt: at, lastSeenAt: at, changes: [] };
    let room = MOST_UNSAVED_CHANGES;
    const newestFirst = this.watches.toReversed().filter(({ changes }) => (room -= changes.length) >= 0);
    this.watches = [...newestFirst.reverse(), watch];
    [this.states, this.last, this.changeCount] = [new Map<string, State>(), undefined, 0];
    return watch;
  }

  private changesTo(states: Map<string, State>, { clusters }: Report, at: number): StatusChange[] {
    const changes: StatusChange[] = [];
    for (const [subject, { status, follows }] of states) {
      const before = this.states.get(subject);
      if (before?.status !== status || before.follows !== follows) changes.push({ subject, at, status, follows });
    }
    for (const [subject, { cluster }] of this.states) {
      if (states.has(subject)) continue;
      const isRead = clusters.some(({ name, reads }) => name === cluster && reads.Service === "read");
      changes.push({ subject, at, status: isRead ? "absent" : "unknown", follows: null });
    }
    this.states = states;
    return changes;
  }
}
