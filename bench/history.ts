// Fills a database with a month of history, from incidents that a dashboard really recorded on the fleet.
import type { IncidentRecord } from "@/lib/incidents/record";
import { Database } from "@/server/database/database";
import { recordsAround, saveIncident, saveScene } from "@/server/database/incident-writes";
import { locationOf } from "@/server/database/location";
import { pruneSome } from "@/server/database/retention";
import { saveWatch, subjectOf, type StatusChange } from "@/server/database/statuses";
import type { Db } from "@/server/database/tables";

const DAY_MS = 86_400_000;
export const DAYS = 30;
const OUTAGE_MS = 60_000;
const CAP = { days: DAYS, bytes: 512 * 2 ** 20 };

/** The same incident at another time. */
function moved(record: IncidentRecord, index: number, startedAt: number): IncidentRecord {
  const shift = startedAt - Date.parse(record.startedAt);
  const copy = JSON.parse(JSON.stringify(record), (_, value) =>
    /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value) ? new Date(Date.parse(value) + shift).toISOString() : value,
  );
  return { ...copy, id: `copy-${index}` };
}

async function addCopy(db: Db, original: IncidentRecord, copy: IncidentRecord): Promise<void> {
  const id = await saveIncident(db, copy);
  const scenes = await db
    .selectFrom("mirrorpath_scene as scenes")
    .innerJoin("mirrorpath_snapshot as snapshots", (join) =>
      join.onRef("snapshots.incident_id", "=", "scenes.incident_id").onRef("snapshots.finding", "=", "scenes.finding"),
    )
    .select(["scenes.finding", "worth", "scene", "snapshot"])
    .where("scenes.incident_id", "=", original.id)
    .execute();
  for (const { scene, snapshot, ...rest } of scenes)
    await saveScene(db, id, {
      ...rest,
      takenAt: Date.parse(copy.startedAt),
      scene: Buffer.from(scene),
      snapshot: Buffer.from(snapshot),
    });
}

function statusChangesOf({ startedAt, links, mirrors }: IncidentRecord): StatusChange[] {
  const [at, usual] = [Date.parse(startedAt), subjectOf("usual", links[0])];
  const own = mirrors.length === 1 ? { subject: subjectOf("mirror", mirrors[0]), follows: usual } : undefined;
  return [subjectOf("link", links[0]), own?.subject ?? usual].flatMap((subject) => [
    { subject, at, status: "failing", follows: null },
    {
      at: at + OUTAGE_MS,
      ...(subject === own?.subject ? { ...own, status: null } : { subject, status: "working", follows: null }),
    },
  ]);
}

/** Copies the stored incidents in turn, evenly over the days before them. Each day starts with every status. */
export async function fillHistory(path: string, count: number): Promise<void> {
  const database = await Database.open(locationOf(path, {}));
  const now = Date.now();
  const originals = await recordsAround(database.db, now, now);
  const { id: watch, started_at: watchedFrom } = await database.db
    .selectFrom("mirrorpath_watch")
    .selectAll()
    .executeTakeFirstOrThrow();
  const statuses = await database.db
    .selectFrom("mirrorpath_status")
    .select(["subject", "status", "follows"])
    .where("watch_id", "=", watch)
    .where("at", "=", watchedFrom)
    .execute();
  const dayMs = DAY_MS - 120_000;
  const perDay = Math.ceil(count / DAYS);
  for (let day = 0; day < DAYS; day++) {
    const startedAt = watchedFrom - 600_000 - (DAYS - day) * dayMs;
    const changes = statuses.map((one) => ({ ...one, at: startedAt })) as StatusChange[];
    await database.write(async (db) => {
      for (let nth = 0; nth < perDay; nth++) {
        const index = day * perDay + nth;
        const original = originals[index % originals.length];
        const copy = moved(original, index, Math.round(startedAt + ((nth + 0.5) * dayMs) / perDay));
        await addCopy(db, original, copy);
        changes.push(...statusChangesOf(copy));
      }
      await saveWatch(db, { id: `day-${day}`, startedAt, lastSeenAt: startedAt + dayMs, changes });
    });
    // libsql frees its statements only between turns of the event loop.
    await new Promise(setImmediate);
  }
  while (await database.write((db) => pruneSome(db, CAP, now)));
  await database.close(true);
}
