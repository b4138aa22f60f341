// The OpenAPI document of the routes that programs may rely on. Its schemas are made from the report's own.
import * as z from "zod";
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

function guarded(operationId: string, summary: string, answer: object): object {
  const responses = {
    200: answer,
    401: plainText("The token or the proxy's identity header is missing or wrong."),
    403: plainText("The Host header is not allowed."),
    429: plainText("Too many wrong tokens were sent. Retry-After says how long to wait."),
  };
  return { get: { operationId, summary, responses } };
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
