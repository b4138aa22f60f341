// The statuses that each process saw, for availability.
import { groupBy, unique } from "@/lib/collections";
import type { StatusRun } from "@/lib/history/timeline";
import type { StatusSpan } from "@/lib/incidents/availability";
import type { MirrorId } from "@/lib/model/mirror-id";
import { printable } from "@/lib/text";
import type { Db } from "./tables";

const ROWS_AT_ONCE = 500;
/** A subject is held twice, in the table and in its key. */
const ROW_BYTES = 100;

export interface StatusChange {
  subject: string;
  at: number;
  status: StatusRun["status"] | null;
  follows: string | null;
}

export interface WatchNews {
  id: string;
  startedAt: number;
  lastSeenAt: number;
  changes: StatusChange[];
}

/** `usual` is the status that most mirrors of a Link have. */
export function subjectOf(kind: "mirror" | "link" | "usual", { cluster, namespace, name }: MirrorId): string {
  return printable(`${kind} ${cluster}/${namespace}/${name}`);
}

export async function saveWatch(db: Db, { id, startedAt, lastSeenAt, changes }: WatchNews): Promise<void> {
  const bytes = changes.reduce((sum, one) => sum + ROW_BYTES + 2 * one.subject.length + (one.follows?.length ?? 0), 0);
  await db
    .insertInto("mirrorpath_watch")
    .values({ id, started_at: startedAt, last_seen_at: lastSeenAt, bytes })
    .onConflict((conflict) =>
      conflict
        .column("id")
        .doUpdateSet((row) => ({ last_seen_at: lastSeenAt, bytes: row("mirrorpath_watch.bytes", "+", bytes) })),
    )
    .execute();
  for (let start = 0; start < changes.length; start += ROWS_AT_ONCE) {
    await db
      .insertInto("mirrorpath_status")
      .values(changes.slice(start, start + ROWS_AT_ONCE).map((change) => ({ watch_id: id, ...change })))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

interface Held extends Pick<StatusChange, "status" | "follows"> {
  watchId: string;
  from: number;
  until: number;
}

async function heldBy(db: Db, subject: string, since: number): Promise<Held[]> {
  const watches = await db.selectFrom("mirrorpath_watch").selectAll().where("last_seen_at", ">", since).execute();
  const rows = await db
    .selectFrom("mirrorpath_status")
    .select(["watch_id", "at", "status", "follows"])
    .where("watch_id", "in", db.selectFrom("mirrorpath_watch").select("id").where("last_seen_at", ">", since))
    .where("subject", "=", subject)
    .orderBy("at")
    .execute();
  const byWatch = groupBy(rows, (row) => row.watch_id);
  return watches.flatMap(
    ({ id, last_seen_at: end }) =>
      byWatch.get(id)?.map(({ at, status, follows }, index, own) => ({
        ...{ watchId: id, from: at, until: Math.min(own[index + 1]?.at ?? end, end) },
        ...{ status: status as Held["status"], follows },
      })) ?? [],
  );
}

/** Both lists are in order within each watch, so one pass over the two finds every overlap. */
function overlaps(own: Held[], followed: Held[]): Held[] {
  const byWatch = groupBy(followed, ({ watchId }) => watchId);
  return [...groupBy(own, ({ watchId }) => watchId)].flatMap(([watchId, spans]) => {
    const others: Held[] = byWatch.get(watchId) ?? [];
    let first = 0;
    return spans.flatMap(({ from, until }) => {
      while ((others[first]?.until ?? Infinity) <= from) first++;
      let last = first;
      while ((others[last]?.from ?? Infinity) < until) last++;
      return others
        .slice(first, last)
        .map((other) => ({ ...other, from: Math.max(from, other.from), until: Math.min(until, other.until) }));
    });
  });
}

/** Those of processes that watched at the same time overlap. */
export async function readStatuses(db: Db, subject: string, since: number): Promise<StatusSpan[]> {
  const own = await heldBy(db, subject, since);
  const all = [own];
  for (const followed of unique(own.flatMap(({ follows }) => follows ?? []))) {
    const following = own.filter(({ follows }) => follows === followed);
    all.push(overlaps(following, await heldBy(db, followed, since)));
  }
  return all.flat().flatMap(({ from, until, status }) => (status && until > from ? { from, until, status } : []));
}
