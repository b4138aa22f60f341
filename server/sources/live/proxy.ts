// The proxy through which kubectl would reach a cluster: the kubeconfig's, or else the environment's.
import { canonicalHost, inNetworks, isIp, isLoopback, splitList } from "@/lib/net/ip";
import { hostPortOfUrl } from "@/lib/net/url";
import type { Context } from "./kubeconfig";

function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[name] || env[name.toLowerCase()] || undefined;
}

/** As Go reads NO_PROXY: a range, an address, a domain with its subdomains, or `.domain` for those alone. */
function exempts(entry: string, host: string, port: number): boolean {
  if (entry === "*") return true;
  if (entry.includes("/")) return isIp(host) && inNetworks(host, [entry]);
  const [, named = entry, ownPort] = isIp(entry) ? [] : (/^\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (ownPort !== undefined && Number(ownPort) !== port) return false;
  const domain = canonicalHost(named.replace(/^\*\./, "."));
  return host === domain || (!isIp(host) && host.endsWith(domain.startsWith(".") ? domain : `.${domain}`));
}

function fromEnvironment(server: string, env: NodeJS.ProcessEnv): string | undefined {
  const proxy = variable(env, server.startsWith("http:") ? "HTTP_PROXY" : "HTTPS_PROXY");
  const address = hostPortOfUrl(server);
  if (!proxy || !address || isLoopback(address.host)) return undefined;
  if (splitList(variable(env, "NO_PROXY")).some((entry) => exempts(entry, address.host, address.port)))
    return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

export function proxyUrlOf({ cluster, isDialledDirectly }: Context, env = process.env): string | undefined {
  const url = cluster?.["proxy-url"] ?? (isDialledDirectly ? undefined : fromEnvironment(cluster?.server ?? "", env));
  // Go leaves the name to a SOCKS5 proxy, which Node's agent does only for this scheme.
  return url?.replace(/^socks5:/, "socks5h:");
}
