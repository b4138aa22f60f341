// Reads the database itself, so it needs no running dashboard and no cluster.
import { statSync } from "node:fs";
import { incidentMarkdown } from "@/lib/formats/markdown-incident";
import { parseFilter, type IncidentFilter } from "@/lib/incidents/filter";
import type { IncidentList } from "@/lib/model/incident";
import { Database } from "../database/database";
import { faultOf } from "../database/faults";
import { pageOfIncidents, readIncident, readSnapshot } from "../database/incident-reads";
import { locationOf, type Location } from "../database/location";
import { unpacked } from "../database/packing";
import { InputError } from "../input-error";
import { warn } from "../warn";
import { incidentTable, incidentText } from "./incidents-text";
import { jsonText, print, wantsColour } from "./output";

type FilterFlags = Partial<Record<Exclude<keyof IncidentFilter, "q" | "offset">, string>>;

export interface IncidentsOptions extends FilterFlags {
  database?: string;
  output: "text" | "json" | "markdown" | "snapshot";
}

async function opened(location: Location): Promise<Database | undefined> {
  if (location.kind !== "sqlite") return Database.openToRead(location);
  const file = statSync(location.path, { throwIfNoEntry: false });
  if (file?.isDirectory()) throw new InputError(`${location.path} is a folder. Name the database's file.`);
  if (file) return Database.openToRead(location);
  if (location.isDefault) return undefined;
  throw new InputError(`There is no file ${location.path}. Use the same --database as the dashboard.`);
}

async function listText(
  database: Database | undefined,
  location: Location,
  filter: IncidentFilter,
  isJson: boolean,
): Promise<string> {
  const page = database ? await pageOfIncidents(database.db, filter, Date.now()) : { incidents: [], total: 0 };
  const list: IncidentList = { ...page, history: { storage: location.kind, problem: null } };
  return isJson ? jsonText(list) : incidentTable(list, wantsColour());
}

async function oneText(
  database: Database | undefined,
  location: Location,
  id: string,
  output: IncidentsOptions["output"],
): Promise<string> {
  const incident = database && (await readIncident(database.db, id, Date.now()));
  if (!incident)
    throw new InputError(`${location.label} has no incident "${id}". To list them, run mirrorpath incidents.`);
  if (output === "text") return incidentText(incident, wantsColour());
  if (output === "json") return jsonText(incident);
  if (output === "markdown") return incidentMarkdown(incident);
  const snapshot = await readSnapshot(database.db, incident);
  if (!snapshot)
    throw new InputError("That incident has no snapshot. Old snapshots are deleted to stay under --history-size.");
  return jsonText(await unpacked(snapshot));
}

export async function incidentsText(
  id: string | undefined,
  options: IncidentsOptions,
  note: (text: string) => void,
): Promise<string> {
  const { database: given, output, ...flags } = options;
  const parsed = parseFilter(flags, Date.now());
  if ("problem" in parsed) throw new InputError(`--${parsed.problem}`);
  if (id === undefined && (output === "markdown" || output === "snapshot"))
    throw new InputError(`-o ${output} is for one incident. Give its id.`);
  const location = locationOf(given, process.env);
  let database: Database | undefined;
  try {
    database = await opened(location);
    if (id !== undefined) return await oneText(database, location, id, output);
    if (!database)
      note(`${location.label} has no history yet. Incidents are recorded by mirrorpath serve, while it runs.`);
    return await listText(database, location, parsed.filter, output === "json");
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(faultOf(error, location).text);
  } finally {
    await database?.close();
  }
}

export async function incidentsCommand(id: string | undefined, options: IncidentsOptions): Promise<void> {
  await print(await incidentsText(id, options, warn));
}
