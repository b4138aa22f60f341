// Each of these can be repeated, since a commit may have gone through although its answer was lost.
import { homeOf, merged, QUIET_MS, summaryOf, type IncidentRecord } from "@/lib/incidents/record";
import { printable } from "@/lib/text";
import { mirrorTermsOf, termsOf } from "./incident-terms";
import { packed, unpacked } from "./packing";
import type { Db } from "./tables";

export const MOST_SCENES = 8;
/** For a row's keys, its indexes and the unused end of its last page. */
const ROW_BYTES = 600;

export interface PackedScene {
  finding: string;
  takenAt: number;
  worth: number;
  scene: Buffer;
  snapshot: Buffer;
}

/** The incidents that were seen in the quiet time around some time. One that cannot be read is left out. */
export async function recordsAround(db: Db, from: number, until: number): Promise<IncidentRecord[]> {
  const rows = await db
    .selectFrom("mirrorpath_incident")
    .innerJoin("mirrorpath_record", "incident_id", "id")
    .select(["record", "started_at"])
    .where("last_seen_at", ">=", from - QUIET_MS)
    .orderBy("last_seen_at", "desc")
    .execute();
  const near = rows.filter((row) => row.started_at <= until + QUIET_MS);
  const records = await Promise.allSettled(near.map(({ record }) => unpacked<IncidentRecord>(record)));
  return records.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

/** A record whose stored self cannot be read goes on under another id, so that nothing is written over it. */
async function withStored(db: Db, own: IncidentRecord): Promise<IncidentRecord> {
  const row = await db
    .selectFrom("mirrorpath_record")
    .select("record")
    .where("incident_id", "=", own.id)
    .executeTakeFirst();
  if (row) {
    const stored = await unpacked<IncidentRecord>(row.record).catch(() => undefined);
    return stored ? merged(stored, own) : withStored(db, { ...own, id: `${own.id}x` });
  }
  const others = await recordsAround(db, Date.parse(own.startedAt), Date.parse(own.lastSeenAt));
  const home = homeOf(
    own,
    others.map((record) => ({ record })),
  );
  return home ? merged(home.record, own) : own;
}

/** Adds a record to the incident that another process may have stored already. Gives the id that it has there. */
export async function saveIncident(db: Db, own: IncidentRecord): Promise<string> {
  const record = await withStored(db, own);
  const { id, status } = summaryOf(record);
  const details = { mirrors: mirrorTermsOf(record), record: await packed(record) };
  const texts = { terms: termsOf(record), summary: JSON.stringify(summaryOf(record)) };
  const row = {
    ...texts,
    status,
    started_at: Date.parse(record.startedAt),
    last_seen_at: Date.parse(record.lastSeenAt),
    ended_at: record.end && Date.parse(record.end.at),
    bytes: [...Object.values(texts), ...Object.values(details)].reduce(
      (sum, { length }) => sum + length,
      2 * ROW_BYTES,
    ),
  };
  await db
    .insertInto("mirrorpath_incident")
    .values({ id, ...row })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
    .execute();
  await db
    .insertInto("mirrorpath_record")
    .values({ incident_id: id, ...details })
    .onConflict((conflict) => conflict.column("incident_id").doUpdateSet(details))
    .execute();
  return id;
}

/** When there is no room for another, it takes the place of the least that is worth less. */
export async function saveScene(db: Db, incidentId: string, given: PackedScene): Promise<void> {
  const { worth, scene, snapshot, takenAt } = given;
  const key = { incident_id: incidentId, finding: printable(given.finding) };
  const stored = await db
    .selectFrom("mirrorpath_scene")
    .select(["finding", "worth"])
    .where("incident_id", "=", incidentId)
    .orderBy("worth")
    .execute();
  const rival = stored.find(({ finding }) => finding === key.finding) ?? stored.at(-MOST_SCENES);
  if (rival && rival.worth >= worth) return;
  for (const table of rival ? (["mirrorpath_scene", "mirrorpath_snapshot"] as const) : [])
    await db
      .deleteFrom(table)
      .where("incident_id", "=", incidentId)
      .where("finding", "=", rival?.finding ?? "")
      .execute();
  await db
    .insertInto("mirrorpath_scene")
    .values({ ...key, worth, scene, bytes: scene.length + ROW_BYTES })
    .execute();
  await db
    .insertInto("mirrorpath_snapshot")
    .values({ ...key, snapshot, taken_at: takenAt, bytes: snapshot.length + ROW_BYTES })
    .execute();
}
