// What the incidents' routes and pages answer with. Files and the demo have no archive, and so no incidents.
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { TrackRecord } from "@/lib/incidents/availability";
import { parseFilter } from "@/lib/incidents/filter";
import { NO_HISTORY, type Incident, type IncidentList } from "@/lib/model/incident";
import { isNamedBy } from "@/lib/model/mirror-id";
import type { Query } from "@/lib/views/view";
import type { Engine } from "../engine";
import type { Read } from "../incidents/archive";
import type { Reply } from "./reply";

const LATEST_INCIDENTS = 5;

function replyOf<Value>(read: Read<Value>): Reply<Value> {
  return "problem" in read ? { status: 503, ...read } : read;
}

export async function incidentList({ archive }: Engine, query: Query): Promise<Reply<IncidentList>> {
  const parsed = parseFilter(query, Date.now());
  if ("problem" in parsed) return { status: 400, problem: `The parameter ${parsed.problem}` };
  if (!archive) return { value: { incidents: [], total: 0, history: NO_HISTORY } };
  return replyOf(await archive.list(parsed.filter));
}

export async function oneIncident({ archive }: Engine, id: string): Promise<Reply<Incident>> {
  if (!archive) return { status: 404, problem: "Files and the demo have no incidents." };
  const read = await archive.incident(id);
  if ("problem" in read) return replyOf(read);
  if (read.value) return { value: read.value };
  const why = archive.state.problem ?? "It may be older than the history, or belong to another installation.";
  return { status: 404, problem: `There is no such incident. ${why}` };
}

export async function incidentSnapshot(engine: Engine, id: string, finding?: string): Promise<Reply<Buffer>> {
  const incident = await oneIncident(engine, id);
  if ("problem" in incident) return incident;
  const read = (await engine.archive?.snapshot(incident.value, finding)) ?? { value: undefined };
  if ("problem" in read) return replyOf(read);
  if (read.value) return { value: await promisify(gunzip)(read.value) };
  return incident.value.scenes.some((scene) => !finding || scene.finding === finding)
    ? { status: 410, problem: "Its snapshot was removed to keep the history under its size cap." }
    : { status: 404, problem: "No snapshot has been stored for that." };
}

/** Of a mirror or, with `kind=link`, of a Link. */
export async function trackRecord(engine: Engine, query: Query): Promise<Reply<TrackRecord>> {
  const { archive } = engine;
  if (!archive) return { value: { periods: [], incidents: [], history: NO_HISTORY } };
  const { cluster = "", namespace = "", name = "" } = query;
  const [kind, path] = [query.kind === "link" ? "link" : "mirror", `${cluster}/${namespace}/${name}`] as const;
  // Narrowing to its Link first spares a search through every incident's mirrors.
  const linkId = kind === "link" ? path : engine.report().mirrors.find((one) => isNamedBy(query, one))?.linkId;
  const filter = { link: linkId ?? undefined, mirror: kind === "mirror" ? path : undefined, limit: LATEST_INCIDENTS };
  const [periods, incidents] = await Promise.all([
    archive.availability(kind, { cluster, namespace, name }),
    archive.latest(filter),
  ]);
  if ("problem" in periods) return replyOf(periods);
  if ("problem" in incidents) return replyOf(incidents);
  return { value: { periods: periods.value, incidents: incidents.value, history: archive.state } };
}
