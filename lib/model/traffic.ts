// What Linkerd's proxies counted of real calls, as a snapshot keeps it. docs/traffic.md says where each number is from.
import * as z from "zod";
import type { Immutable } from "../collections";

const count = z.number().nonnegative();
const counts = z.record(z.string(), count);
const latency = z.object({ sumMs: count, count });

/** The calls that one proxy made to one port of a Service. */
const sentSchema = z.object({
  /** As NAMESPACE/NAME: a mirror, a Service that is split into one, or on a gateway an export. */
  service: z.string(),
  port: z.number(),
  /** Set if these calls have another window than the reading. */
  seconds: count.optional(),
  /** For how long at the window's end no call was made. */
  idleSeconds: count.optional(),
  /** `outcome` is an HTTP status, a gRPC one such as "grpc 14", "none" or "cut". `address` is the pod's, if one was dialled. */
  responses: z.array(z.object({ outcome: z.string(), address: z.string().optional(), count })),
  /** Calls that got no response, by the proxy's own word for why. */
  errors: counts,
  /** The Services that were dialled, where a route led from there to this one. */
  through: z.array(z.string()),
  latency: latency.optional(),
  /** Pieces of response bodies. Absent if the proxy does not count them. */
  bodyFrames: count.optional(),
  /** `accepted` from the application, `opaque` of those, `closed` in good order or `failed`, and `connected` to an endpoint. */
  tcp: z
    .object({ accepted: count, opaque: count, closed: count, failed: count, connected: count, receivedBytes: count })
    .optional(),
  /** How many the proxy has, whatever the cluster's objects say. */
  endpoints: z.object({ ready: count, pending: count }).optional(),
});

const refusalSchema = z.object({
  reason: z.enum(["denied", "no-route", "rate-limited"]),
  server: z.string().optional(),
  /** The route that denied it, or the rate limit. */
  policy: z.string().optional(),
  count,
});

/** The calls that came in to a gateway or an exported pod, on one port and from one identity. */
const servedSchema = z.object({
  port: z.number(),
  /** Absent for what a proxy counts for all clients together. */
  client: z.string().optional(),
  admitted: count,
  responses: counts,
  refusals: z.array(refusalSchema),
  errors: counts,
  latency: latency.optional(),
  bodyFrames: count.optional(),
});

/** How far one proxy's counters rose in the `seconds` before `at`. */
export const proxyReadingSchema = z.object({
  cluster: z.string(),
  namespace: z.string(),
  /** Both are empty if a Prometheus does not say. */
  pod: z.string(),
  workload: z.string(),
  at: z.iso.datetime(),
  seconds: count,
  sent: z.array(sentSchema),
  served: z.array(servedSchema),
  /** Errors that may have hit these calls, and that the proxy counts with no destination. */
  otherErrors: count.optional(),
});

/** How reading one cluster's proxies goes. */
export const trafficReadSchema = z.object({
  cluster: z.string(),
  source: z.enum(["proxies", "prometheus"]),
  /** The meshed pods that may call a mirror or serve one, and how many of them were read in the last minute. */
  pods: count,
  sampledPods: count,
  unread: z.array(z.object({ pods: count, reason: z.string(), permission: z.string().nullable() })),
  at: z.iso.datetime(),
});

export type Sent = Immutable<z.infer<typeof sentSchema>>;
export type Served = Immutable<z.infer<typeof servedSchema>>;
export type Refusal = Immutable<z.infer<typeof refusalSchema>>;
export type Latency = Immutable<z.infer<typeof latency>>;
export type ProxyReading = Immutable<z.infer<typeof proxyReadingSchema>>;
export type ProxyCounts = Pick<ProxyReading, "sent" | "served" | "otherErrors">;
export type TrafficRead = Immutable<z.infer<typeof trafficReadSchema>>;

/** Which of a proxy's counters are about mirrors. Services are named as NAMESPACE/NAME. */
export interface CounterFilter {
  mirrors: ReadonlySet<string>;
  /** The Services that a split leads from to a mirror. */
  apexes: ReadonlySet<string>;
  mirrorsByClusterIp: ReadonlyMap<string, string>;
  /** For a gateway. */
  exports?: ReadonlySet<string>;
  /** For a gateway or an exported pod: its ports, and the identities that mirrors' calls come from, if those are known. */
  inbound?: { ports: ReadonlySet<number>; clients?: ReadonlySet<string> };
}

export const NO_RESPONSE = "none";
/** The response broke off after its headers. */
export const CUT_SHORT = "cut";
/** In place of an error, for requests that a proxy counts no end of. */
export const UNANSWERED = "unanswered";

/** One or two calls prove nothing, either way. */
export const FEWEST_CALLS = 3;
