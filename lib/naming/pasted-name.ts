// Reads a name as people paste it from a log, a manifest or a browser.
import { canonicalHost, isHostName, isIp } from "../net/ip";
import { parsePort } from "../net/ports";
import { hostPortOfUrl } from "../net/url";

export interface ServiceName {
  namespace: string | undefined;
  name: string;
  /** One host of a headless Service. */
  hostname?: string;
  /** What follows `.svc`. */
  domain?: string;
}

export interface PastedName {
  /** The Service that it may name. */
  service?: ServiceName;
  /** If nothing has that name: `cart-0.cart` may be a host of a Service, and `svc/cart` is kubectl's form. */
  otherReading?: ServiceName;
  /** It may also be the address of a gateway or a mirror. */
  host?: string;
  port?: number;
  /** The port of a URL's scheme, where it names none. */
  defaultPort?: number;
}

/** `cart.shop`, `cart.shop.svc.cluster.local`, or `cart-0.cart.shop.svc` for one host of a headless Service. */
function servicesOf(host: string): Pick<PastedName, "service" | "otherReading"> {
  if (isIp(host)) return {};
  const labels = host.split(".");
  const end = labels.indexOf("svc", 2);
  if (end >= 0) {
    const [name = "", namespace] = labels.slice(end - 2, end);
    const hostname = labels.slice(0, end - 2).join(".") || undefined;
    return { service: { namespace, name, hostname, domain: labels.slice(end + 1).join(".") || undefined } };
  }
  const [first = "", second, third] = labels;
  const otherReading =
    second !== undefined && labels.length <= 3 ? { hostname: first, name: second, namespace: third } : undefined;
  return { service: labels.length <= 2 ? { namespace: second, name: first } : undefined, otherReading };
}

/** Undefined if it is neither a name nor an address. */
export function parsePastedName(pasted: string): PastedName | undefined {
  const text = pasted.trim().replace(/^(["'`])(.*)\1$/, "$2");
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9-]+)(?::\d+)?$/.exec(text.toLowerCase()) ?? [];
  if (name !== undefined) {
    const otherReading = namespace === "svc" || namespace === "service" ? { namespace: undefined, name } : undefined;
    return { service: { namespace, name }, otherReading, port: parsePort(text.split(":")[1]) };
  }
  if (isIp(text)) return { host: canonicalHost(text) };
  // A scheme that URL does not know keeps its port, even 80.
  const url = `any://${text.replace(/^[a-z][\w+.-]*:\/\/+/i, "")}`;
  if (!URL.canParse(url)) return undefined;
  const { hostname, port } = new URL(url);
  const host = canonicalHost(hostname);
  if (!isIp(host) && !isHostName(host)) return undefined;
  const defaultPort = port === "" ? hostPortOfUrl(text)?.port : undefined;
  return { ...servicesOf(host), host, port: parsePort(port), defaultPort };
}
