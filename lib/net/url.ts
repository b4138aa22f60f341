import { canonicalHost } from "./ip";
import type { HostPort } from "./ports";

const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "ws:": 80, "https:": 443, "wss:": 443 };

export function hostPortOfUrl(text: string | undefined): HostPort | undefined {
  if (text === undefined || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  const defaultPort = DEFAULT_PORTS[url.protocol];
  if (defaultPort === undefined) return undefined;
  return { host: canonicalHost(url.hostname), port: url.port ? Number(url.port) : defaultPort };
}

/** The host that a Host header names. Its port is left out, because a port-forward changes it. */
export function hostOfHeader(header: string | undefined): string {
  return canonicalHost((header ?? "").replace(/:\d*$/, ""));
}
