// Reads a name as people paste it from a log, a manifest or a browser.
import { canonicalHost, isHostName, isIp } from "../net/ip";
import { parsePort } from "../net/ports";
import { hostPortOfUrl } from "../net/url";

export interface PastedName {
  /** The Service that it may name. */
  service?: { namespace: string | undefined; name: string };
  /** It may also be the address of a gateway or a mirror. */
  host?: string;
  port?: number;
  /** The port of a URL's scheme, where it names none. */
  defaultPort?: number;
}

/** `cart.shop`, `cart.shop.svc.cluster.local`, or `cart-0.cart.shop.svc` for one host of a headless Service. */
function serviceOf(host: string): PastedName["service"] {
  if (isIp(host)) return undefined;
  const labels = host.split(".");
  const end = labels.indexOf("svc", 2);
  if (end < 0 && labels.length > 2) return undefined;
  const [name = "", namespace] = end < 0 ? labels : labels.slice(end - 2, end);
  return { namespace, name };
}

/** Undefined if it is neither a name nor an address. */
export function parsePastedName(pasted: string): PastedName | undefined {
  const text = pasted.trim().replace(/^(["'`])(.*)\1$/, "$2");
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9-]+)(?::\d+)?$/.exec(text.toLowerCase()) ?? [];
  if (name !== undefined) return { service: { namespace, name }, port: parsePort(text.split(":")[1]) };
  if (isIp(text)) return { host: canonicalHost(text) };
  // A scheme that URL does not know keeps its port, even 80.
  const url = `any://${text.replace(/^[a-z][\w+.-]*:\/\/+/i, "")}`;
  if (!URL.canParse(url)) return undefined;
  const { hostname, port } = new URL(url);
  const host = canonicalHost(hostname);
  if (!isIp(host) && !isHostName(host)) return undefined;
  const defaultPort = port === "" ? hostPortOfUrl(text)?.port : undefined;
  return { service: serviceOf(host), host, port: parsePort(port), defaultPort };
}
