import * as z from "zod";
import type { Immutable } from "../collections";

export const probeTargetSchema = z.object({
  /**
   * `handshake`: TLS as a caller's proxy opens it. `http`: a GET of the probe path. `tls`: any TLS answer, for an API
   * server. `connect`: TCP alone. `dns`: a look-up. `request`: a real request through a mirror, from a meshed pod.
   */
  type: z.enum(["handshake", "http", "tls", "connect", "dns", "request"]),
  /** The cluster that it is dialled from, whose roots judge a certificate. */
  cluster: z.string(),
  host: z.string(),
  port: z.number(),
  identity: z.string().optional(),
  path: z.string().optional(),
  method: z.enum(["GET", "HEAD"]).optional(),
  /** For a request, the mirror as NAMESPACE/NAME. */
  mirror: z.string().optional(),
});

const outcomeSchema = z.enum([
  "passed",
  "no-dns",
  "refused",
  "timed-out",
  "unreachable",
  "reset",
  "not-tls",
  "tls-rejected",
  "tls-terminated",
  "other-identity",
  "other-root",
  "expired",
  "not-gateway-port",
  "not-http",
  "bad-status",
  "inconclusive",
]);

export const observationSchema = z.object({
  outcome: outcomeSchema,
  detail: z.string(),
  /** For a `bad-status`. */
  httpStatus: z.number().optional(),
  latencyMs: z.number().optional(),
  /** Set if nothing was sent. `detail` says why. */
  skipped: z.boolean().optional(),
  /** Set if it failed once and then passed. */
  retried: z.boolean().optional(),
  /** How it failed that once. */
  firstOutcome: outcomeSchema.optional(),
  /** Set, with the outcome `inconclusive`, while some attempts fail and others pass. It has how the last one failed. */
  flapping: z.object({ failed: z.number(), attempts: z.number(), outcome: outcomeSchema }).optional(),
  /** For a handshake that passed: the end of the public key of the root that vouched for the gateway, in hex. */
  root: z.string().optional(),
  /** For such a handshake: from when and until when the issuer of the gateway's certificate is valid. */
  issuer: z.object({ notBefore: z.iso.datetime(), notAfter: z.iso.datetime() }).optional(),
});

export const probeResultSchema = observationSchema.extend({
  target: probeTargetSchema,
  at: z.iso.datetime(),
  origin: z.object({
    /** Only a result from inside the target's cluster may blame or clear anything. */
    inside: z.boolean(),
    label: z.string(),
  }),
});

export type ProbeTarget = Immutable<z.infer<typeof probeTargetSchema>>;
export type Observation = Immutable<z.infer<typeof observationSchema>>;
export type ProbeOutcome = Observation["outcome"];
export type ProbeResult = Immutable<z.infer<typeof probeResultSchema>>;
export type ProbeOrigin = ProbeResult["origin"];

export function probeKey({ type, cluster, host, port, identity, path, method }: ProbeTarget): string {
  return JSON.stringify([type, cluster, host, port, identity, path, method]);
}

export function hasFailed({ outcome }: Pick<Observation, "outcome">): boolean {
  return outcome !== "passed" && outcome !== "inconclusive";
}

/** The snapshots and probers of release 0.1.0 have the status only in `detail`, as "status 503". */
export function withHttpStatus<T extends Observation>(observation: T): T {
  const { outcome, detail, httpStatus } = observation;
  const written = outcome === "bad-status" && httpStatus === undefined && /^status (\d{3})\b/.exec(detail);
  return written ? { ...observation, httpStatus: Number(written[1]) } : observation;
}
