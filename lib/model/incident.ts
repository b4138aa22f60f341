// Incidents as the API gives them. Fields may be added; none is renamed or removed. docs/incidents.md describes them.
import * as z from "zod";
import type { Immutable } from "../collections";
import { changesSchema } from "./changes";
import { reportSchema } from "./report";
import { INCIDENT_STATUSES, STATUSES } from "./vocabulary";

const time = z.iso.datetime();
const status = z.enum(INCIDENT_STATUSES);
const objectId = z.object({ cluster: z.string(), namespace: z.string(), name: z.string() });

export const incidentSummarySchema = z.object({
  id: z.string(),
  /** The worst that it got. */
  status,
  /** Of its worst finding. */
  title: z.string(),
  summary: z.string(),
  cluster: z.string(),
  /** The Link's name. Null if it affects several Links, or none. */
  link: z.string().nullable(),
  links: z.array(objectId.extend({ id: z.string(), target: z.string() })),
  /** In the order in which they came. */
  codes: z.array(z.string()),
  startedAt: time,
  /** False if the trouble was there already when watching began. */
  isStartSeen: z.boolean(),
  /** Null while it goes on. */
  endedAt: time.nullable(),
  /** The worst status of its mirrors afterwards. Null while it goes on, or if watching stopped first. */
  statusAfter: z.enum([...STATUSES, "absent"]).nullable(),
  /** What became of its last finding, if that did not go away. */
  findingAfter: z.enum(["acknowledged", "outage", "warning"]).optional(),
  lastSeenAt: time,
  /** How often the trouble went away and came back. */
  returns: z.number(),
  mirrorCount: z.number(),
  /** An estimate. Null if no calls to its mirrors were read. */
  failedCalls: z.number().nullable(),
});

const incidentFinding = z.object({
  id: z.string(),
  /** Null where Linkerd's own probe failed and no finding said why. */
  code: z.string().nullable(),
  status,
  title: z.string(),
  summary: z.string(),
  firstSeenAt: time,
  lastSeenAt: time,
  /** In the lead-up to it, and since the finding before. Null if that was not seen or compared. */
  changes: changesSchema.nullable(),
});

/** The part of the report that showed one finding, exactly as it was then. */
const scene = reportSchema.pick({ takenAt: true, clusters: true, links: true, findings: true }).extend({
  finding: z.string(),
  /** One of those that it affected. Null for a finding that is on no mirror. */
  mirror: reportSchema.shape.mirrors.element.nullable(),
  /** With no mirror, the traffic lane of the first Link. */
  hops: reportSchema.shape.mirrors.element.shape.hops,
  /** `partial` leaves out other namespaces' mirrors and applications. `removed` made room under the size cap. */
  snapshot: z.enum(["whole", "partial", "removed"]),
});

export const incidentSchema = incidentSummarySchema.extend({
  findings: z.array(incidentFinding),
  mirrors: z.array(objectId),
  /** Those that are not `isSeen` are the meshed workloads in a mirror's namespace, which may call it. */
  callers: z.array(objectId.extend({ kind: z.string(), isSeen: z.boolean() })),
  /** When there was trouble. */
  stretches: z.array(z.object({ from: time, until: time })),
  changesAtEnd: changesSchema.nullable(),
  /** The worst first. */
  scenes: z.array(scene),
});

const historyState = z.object({
  /** `none` for files and the demo. */
  storage: z.enum(["sqlite", "postgresql", "memory", "none"]),
  /** Why incidents are not being stored where they should be. */
  problem: z.string().nullable(),
});

export const incidentListSchema = z.object({
  incidents: z.array(incidentSummarySchema),
  /** How many match, on all pages. */
  total: z.number(),
  history: historyState,
});

export type IncidentStatus = z.infer<typeof status>;
export type IncidentSummary = Immutable<z.infer<typeof incidentSummarySchema>>;
export type Incident = Immutable<z.infer<typeof incidentSchema>>;
export type IncidentFinding = Immutable<z.infer<typeof incidentFinding>>;
export type Scene = Immutable<z.infer<typeof scene>>;
export type HistoryState = Immutable<z.infer<typeof historyState>>;
export type IncidentList = Immutable<z.infer<typeof incidentListSchema>>;

export const NO_HISTORY: HistoryState = { storage: "none", problem: null };
