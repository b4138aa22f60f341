import { z } from "zod";

/** `handshake` is TLS against the data port; `http` is a GET of the probe path. */
export const probeTargetSchema = z.object({
  type: z.enum(["handshake", "http"]),
  /** The calling cluster, whose roots judge the certificate. */
  cluster: z.string(),
  host: z.string(),
  port: z.number(),
  identity: z.string().optional(),
  path: z.string().optional(),
});

export const probeOutcomeSchema = z.enum([
  "passed",
  "no-dns",
  "refused",
  "timed-out",
  "unreachable",
  "reset",
  "not-tls",
  "tls-rejected",
  "other-identity",
  "other-root",
  "expired",
  "not-gateway-port",
  "not-http",
  "bad-status",
  "inconclusive",
]);

export const probeResultSchema = z.object({
  target: probeTargetSchema,
  outcome: probeOutcomeSchema,
  detail: z.string(),
  latencyMs: z.number().optional(),
  at: z.iso.datetime(),
  origin: z.object({
    /** Only a result from inside the calling cluster may blame or clear anything. */
    inside: z.boolean(),
    label: z.string(),
  }),
});

export type ProbeTarget = z.infer<typeof probeTargetSchema>;
export type ProbeOutcome = z.infer<typeof probeOutcomeSchema>;
export type ProbeResult = z.infer<typeof probeResultSchema>;
export type ProbeOrigin = ProbeResult["origin"];

export function probeKey({ type, cluster, host, port, identity, path }: ProbeTarget): string {
  return JSON.stringify([type, cluster, host, port, identity, path]);
}

export function hasFailed({ outcome }: Pick<ProbeResult, "outcome">): boolean {
  return outcome !== "passed" && outcome !== "inconclusive";
}
