// The OpenAPI document of the routes that programs may rely on. Its schemas are made from the report's own.
import * as z from "zod";
import { filterSchema } from "../incidents/filter";
import { changesSchema } from "../model/changes";
import { incidentListSchema, incidentSchema, incidentSummarySchema } from "../model/incident";
import { reportSchema } from "../model/report";

const SCHEMAS = "#/components/schemas/";

/** The parts that get a name of their own, and so a type in a generated client. */
function namedParts(): Record<string, z.ZodType> {
  const { clusters, links, mirrors, unmirrored, findings, notEvaluated } = reportSchema.shape;
  const mirror = mirrors.element.shape;
  const finding = findings.element.shape;
  return {
    Report: reportSchema,
    Cluster: clusters.element,
    Link: links.element,
    LaneReport: links.element.shape.lanes.shape.api,
    Mirror: mirrors.element,
    Member: mirror.members.element,
    Hop: mirror.hops.element,
    Probe: links.element.shape.probes.element,
    UnmirroredExport: unmirrored.element,
    Finding: findings.element,
    Evidence: finding.evidence.element,
    Fix: finding.fixes.element,
    Step: finding.fixes.element.shape.steps.element,
    NotEvaluated: notEvaluated.element,
    Status: mirror.status,
    Severity: finding.severity,
    Lane: finding.lane,
    HopKind: finding.from,
    IncidentList: incidentListSchema,
    IncidentSummary: incidentSummarySchema,
    Incident: incidentSchema,
    Scene: incidentSchema.shape.scenes.element,
    Changes: changesSchema,
  };
}

function componentSchemas(): Record<string, object> {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(namedParts())) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, {
    uri: (id) => `${SCHEMAS}${id}`,
    override: ({ jsonSchema }) => {
      // A later release may add fields, and a client that validates must go on working.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  for (const schema of Object.values(schemas)) {
    delete schema.$id;
    delete schema.$schema;
  }
  return schemas;
}

function plainText(description: string): object {
  return { description, content: { "text/plain": { schema: { type: "string" } } } };
}

function json(description: string, schema: object): object {
  return { description, content: { "application/json": { schema } } };
}

function pathParameter(name: string): object {
  return { name, in: "path", required: true, schema: { type: "string" } };
}

interface Particulars {
  parameters?: object[];
  refusals?: object;
}

function guarded(
  operationId: string,
  summary: string,
  answer: object,
  { refusals, parameters }: Particulars = {},
): object {
  const responses = {
    200: answer,
    ...refusals,
    401: plainText("The token or the proxy's identity header is missing or wrong."),
    403: plainText("The Host header is not allowed."),
    429: plainText("Too many wrong tokens were sent. Retry-After says how long to wait."),
  };
  return { get: { operationId, summary, parameters, responses } };
}

function incidentPaths(): Record<string, object> {
  const unreadable = { 503: plainText("The history's database cannot be read.") };
  const missing = { ...unreadable, 404: plainText("There is no such incident, or no snapshot of that finding.") };
  const id = pathParameter("id");
  const finding = { name: "finding", in: "query", description: "Defaults to the worst.", schema: { type: "string" } };
  const filters = Object.entries(z.toJSONSchema(filterSchema).properties ?? {});
  return {
    "/api/v1/incidents": guarded(
      "listIncidents",
      "Incidents",
      json("Newest first.", { $ref: `${SCHEMAS}IncidentList` }),
      {
        parameters: filters.map(([name, schema]) => ({ name, in: "query", schema })),
        refusals: { ...unreadable, 400: plainText("A parameter is wrong.") },
      },
    ),
    "/api/v1/incidents/{id}": guarded(
      "getIncident",
      "One incident",
      json("With its evidence.", { $ref: `${SCHEMAS}Incident` }),
      {
        parameters: [id],
        refusals: missing,
      },
    ),
    "/api/v1/incidents/{id}/snapshot": guarded(
      "getIncidentSnapshot",
      "A snapshot from while it was broken",
      json("It opens with --from.", { type: "object" }),
      {
        parameters: [id, finding],
        refusals: { ...missing, 410: plainText("It was removed to keep under the size cap.") },
      },
    ),
  };
}

function open(operationId: string, summary: string, responses: object): object {
  return { get: { operationId, summary, security: [], responses } };
}

export function openApiDocument(): object {
  return {
    openapi: "3.1.0",
    info: {
      title: "mirrorpath",
      version: String(reportSchema.shape.version.value),
      description:
        "Why a Linkerd mirrored Service does not answer. Fields may be added; none is renamed or removed. Sentences are for people, and may be reworded.",
      license: { name: "Apache 2.0", identifier: "Apache-2.0" },
    },
    servers: [{ url: "/" }],
    // The empty alternative is --auth none.
    security: [{ bearer: [] }, {}],
    paths: {
      "/api/v1/report": guarded(
        "getReport",
        "The current report",
        json("The same document as diagnose -o json prints.", { $ref: `${SCHEMAS}Report` }),
      ),
      "/api/v1/mirrors/{cluster}/{namespace}/{name}": guarded(
        "getMirror",
        "One mirror",
        json("The report, with only this mirror, its Links and its findings.", { $ref: `${SCHEMAS}Report` }),
        {
          parameters: ["cluster", "namespace", "name"].map(pathParameter),
          refusals: {
            404: plainText("There is no such cluster or mirror."),
            503: plainText("The cluster's Services cannot be read, so the mirror may exist."),
          },
        },
      ),
      ...incidentPaths(),
      "/api/v1/openapi.json": guarded("getOpenApi", "This document", json("OpenAPI 3.1.", { type: "object" })),
      "/metrics": guarded("getMetrics", "Metrics", plainText("Prometheus's text format.")),
      "/healthz": open("getHealth", "Whether the process runs", { 200: plainText("It runs.") }),
      "/readyz": open("getReadiness", "Whether there is something to show", {
        200: plainText("A cluster has answered, or has failed to."),
        503: plainText("Every cluster is still being read."),
      }),
    },
    components: {
      schemas: componentSchemas(),
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer", description: "The token in MIRRORPATH_TOKEN or --token-file." },
      },
    },
  };
}
