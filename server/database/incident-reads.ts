import type { Expression, ExpressionBuilder, SqlBool } from "kysely";
import { present } from "@/lib/collections";
import type { IncidentFilter } from "@/lib/incidents/filter";
import { asOf, incidentOf, UNWATCHED_MS, type IncidentRecord } from "@/lib/incidents/record";
import type { Incident, IncidentSummary, Scene } from "@/lib/model/incident";
import { printable } from "@/lib/text";
import { has } from "./incident-terms";
import { unpacked } from "./packing";
import type { Db, Tables } from "./tables";

type Row = ExpressionBuilder<Tables, "mirrorpath_incident">;

function matching(row: Row, filter: IncidentFilter, now: number): Expression<SqlBool> {
  const { q = "", cluster, link, code, mirror, status, state, since, until } = filter;
  const hasMirror = (what: "mirror" | "word", value: string): Expression<SqlBool> =>
    row.exists(
      row
        .selectFrom("mirrorpath_record")
        .select("incident_id")
        .whereRef("incident_id", "=", "id")
        .where(has("mirrors", what, value)),
    );
  const isOngoing = row.and([row("ended_at", "is", null), row("last_seen_at", ">=", now - UNWATCHED_MS)]);
  const conditions = [
    status !== undefined && row("status", "=", status),
    state !== undefined && (state === "ongoing" ? isOngoing : row.not(isOngoing)),
    since !== undefined && row(row.fn.coalesce("ended_at", row("last_seen_at", "+", UNWATCHED_MS)), ">=", since),
    until !== undefined && row("started_at", "<=", until),
    cluster !== undefined && has("terms", "cluster", cluster),
    link !== undefined && has("terms", "link", link),
    code !== undefined && has("terms", "code", code),
    mirror !== undefined && hasMirror("mirror", mirror),
    ...(q.match(/\S+/g) ?? []).map((word) => row.or([has("terms", "word", word), hasMirror("word", word)])),
  ];
  return row.and(conditions.filter(present));
}

function summaryIn({ summary }: { summary: string }, now: number): IncidentSummary {
  return asOf(JSON.parse(summary) as IncidentSummary, now);
}

/** Newest first. */
export async function listIncidents(db: Db, filter: IncidentFilter, now: number): Promise<IncidentSummary[]> {
  const rows = await db
    .selectFrom("mirrorpath_incident")
    .select("summary")
    .where((row) => matching(row, filter, now))
    .orderBy("started_at", "desc")
    .orderBy("id", "desc")
    .limit(filter.limit)
    .offset(filter.offset)
    .execute();
  return rows.map((row) => summaryIn(row, now));
}

export async function pageOfIncidents(
  db: Db,
  filter: IncidentFilter,
  now: number,
): Promise<{ incidents: IncidentSummary[]; total: number }> {
  const incidents = await listIncidents(db, filter, now);
  if (filter.offset === 0 && incidents.length < filter.limit) return { incidents, total: incidents.length };
  const { total } = await db
    .selectFrom("mirrorpath_incident")
    .select(({ fn }) => fn.countAll().as("total"))
    .where((row) => matching(row, filter, now))
    .executeTakeFirstOrThrow();
  return { incidents, total: Number(total) };
}

export async function readIncident(db: Db, id: string, now: number): Promise<Incident | undefined> {
  const row = await db
    .selectFrom("mirrorpath_incident")
    .innerJoin("mirrorpath_record", "incident_id", "id")
    .select(["summary", "record"])
    .where("id", "=", printable(id))
    .executeTakeFirst();
  if (!row) return undefined;
  const stored = await db
    .selectFrom("mirrorpath_scene as scenes")
    .leftJoin("mirrorpath_snapshot as snapshots", (join) =>
      join.onRef("snapshots.incident_id", "=", "scenes.incident_id").onRef("snapshots.finding", "=", "scenes.finding"),
    )
    .select(["scene", "taken_at"])
    .where("scenes.incident_id", "=", id)
    .execute();
  const scenes = await Promise.all(
    stored.map(async ({ scene, taken_at: takenAt }): Promise<Scene> => ({
      ...(await unpacked<Scene>(scene)),
      ...(takenAt === null && { snapshot: "removed" }),
    })),
  );
  return incidentOf(summaryIn(row, now), await unpacked<IncidentRecord>(row.record), scenes);
}

/** The gzipped snapshot of a finding's scene, or with none named of the worst that has one. */
export async function readSnapshot(db: Db, incident: Incident, finding?: string): Promise<Uint8Array | undefined> {
  const scene = incident.scenes.find((one) => (finding ? one.finding === finding : one.snapshot !== "removed"));
  const row = await db
    .selectFrom("mirrorpath_snapshot")
    .select("snapshot")
    .where("incident_id", "=", incident.id)
    .where("finding", "=", printable(scene?.finding ?? ""))
    .executeTakeFirst();
  return row && new Uint8Array(row.snapshot);
}
