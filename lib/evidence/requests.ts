// Real requests through a mirror. An application gets one only when someone asks, or opts its Service in.
import { tcpPorts } from "../cluster/services";
import type { ClusterView } from "../cluster/view";
import { dnsNameOf } from "../linkerd/dns";
import { REQUEST_ANNOTATION } from "../model/annotations";
import { qualifiedName, type Service } from "../model/objects";
import type { ProbeTarget } from "../model/probe";
import { parsePort } from "../net/ports";
import { isSendablePath } from "./checkpoints";

export interface RequestSpec {
  method: "GET" | "HEAD";
  port: number | undefined;
  path: string;
}

export const REQUEST_FORM = "[GET|HEAD] [:PORT]/PATH";

export function parseRequest(text: string): RequestSpec | undefined {
  const [, method, port, path] = /^(?:(GET|HEAD) +)?(?::(\d+))?(\/.*)$/.exec(text.trim()) ?? [];
  if (path === undefined || !isSendablePath(path) || (port !== undefined && !parsePort(port))) return undefined;
  return { method: method === "HEAD" ? "HEAD" : "GET", port: parsePort(port), path };
}

export function optedInRequest({ metadata }: Service): RequestSpec | undefined {
  return parseRequest(metadata.annotations?.[REQUEST_ANNOTATION] ?? "");
}

/** Undefined unless the port is one of the mirror's own. An ExternalName would lead wherever it says. */
export function requestTarget(
  cluster: ClusterView,
  mirror: Service,
  { method, port, path }: RequestSpec,
): ProbeTarget | undefined {
  const chosen = tcpPorts(mirror).find((one) => port === undefined || one.port === port)?.port;
  if (chosen === undefined || mirror.spec.type === "ExternalName" || !isSendablePath(path)) return undefined;
  const host = dnsNameOf(cluster, mirror.metadata);
  return { type: "request", cluster: cluster.name, host, port: chosen, path, method, mirror: qualifiedName(mirror) };
}
