import { UNWATCHED_MS } from "@/lib/incidents/record";
import type { Db } from "./tables";

export interface Retention {
  days: number;
  bytes: number;
}

const DAY_MS = 86_400_000;
/** SQLite holds up the dashboard while it deletes. */
const ROWS_AT_ONCE = 50;
/** The rest is left for half-filled pages and SQLite's log. */
const USABLE_SHARE = 0.8;
/** So much is left to the newest snapshots, at the cost of the oldest incidents. */
const SNAPSHOTS_SHARE = 0.25;
const SIZED = ["mirrorpath_incident", "mirrorpath_scene", "mirrorpath_snapshot", "mirrorpath_watch"] as const;

/** By the rows' own count, since PostgreSQL's files do not shrink when rows are deleted. */
async function bytesIn(db: Db, table: (typeof SIZED)[number]): Promise<number> {
  const row = await db
    .selectFrom(table)
    .select(({ fn }) => fn.sum("bytes").as("bytes"))
    .executeTakeFirst();
  return Number(row?.bytes ?? 0);
}

/** Gives the time of the last of the oldest rows that together have so many bytes. */
function lastToGo(rows: { at: number; bytes: number }[], excess: number): number | undefined {
  let freed = 0;
  return (rows.find(({ bytes }) => (freed += bytes) >= excess) ?? rows.at(-1))?.at;
}

async function dropOldSnapshots(db: Db, excess: number): Promise<boolean> {
  const oldest = db.selectFrom("mirrorpath_snapshot").select(["taken_at as at", "bytes"]).orderBy("taken_at");
  const time = lastToGo(await oldest.limit(ROWS_AT_ONCE).execute(), excess);
  if (time !== undefined) await db.deleteFrom("mirrorpath_snapshot").where("taken_at", "<=", time).execute();
  return time !== undefined;
}

async function dropOldest(db: Db, before: number, excess: number): Promise<boolean> {
  const oldestOf = (table: "mirrorpath_incident" | "mirrorpath_watch"): Promise<{ at: number; bytes: number }[]> =>
    db
      .selectFrom(table)
      .select(["last_seen_at as at", "bytes"])
      .where("last_seen_at", "<", before)
      .orderBy("last_seen_at")
      .limit(table === "mirrorpath_watch" ? 1 : ROWS_AT_ONCE)
      .execute();
  const [incidents, [watch]] = [await oldestOf("mirrorpath_incident"), await oldestOf("mirrorpath_watch")];
  const time = Math.min(lastToGo(incidents, excess) ?? Infinity, watch?.at ?? Infinity);
  if (time === Infinity) return false;
  for (const table of ["mirrorpath_incident", "mirrorpath_watch"] as const)
    await db.deleteFrom(table).where("last_seen_at", "<=", time).execute();
  return true;
}

/**
 * Deletes a little of what is too old or too much, and says whether there may be more. Over the cap, old snapshots go
 * first, since they are most of the size and an incident's page needs none.
 */
export async function pruneSome(db: Db, { days, bytes }: Retention, now: number): Promise<boolean> {
  if (await dropOldest(db, now - days * DAY_MS, Infinity)) return true;
  let excess = -bytes * USABLE_SHARE;
  for (const table of SIZED) excess += await bytesIn(db, table);
  if (excess <= 0) return false;
  const spare = (await bytesIn(db, "mirrorpath_snapshot")) - bytes * SNAPSHOTS_SHARE;
  if (spare > 0) return dropOldSnapshots(db, Math.min(excess, spare));
  return (await dropOldest(db, now - UNWATCHED_MS, excess)) || dropOldSnapshots(db, excess);
}
