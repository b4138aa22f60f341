import { meshOf } from "./mesh";
import type { Service } from "../model/objects";
import { canonicalHost, isIp } from "../net/ip";
import { serviceWithClusterIp } from "../cluster/services";
import type { ClusterView } from "../cluster/view";

export function clusterDomainOf(cluster: ClusterView): string {
  return meshOf(cluster)?.clusterDomain ?? "cluster.local";
}

export function dnsNameOf(cluster: ClusterView, { namespace, name }: { namespace: string; name: string }): string {
  return `${name}.${namespace}.svc.${clusterDomainOf(cluster)}`;
}

export interface ServiceName {
  namespace: string;
  name: string;
  /** `web.shop` and `web` could also be names outside the cluster; `web.shop.svc` could not. */
  certain: boolean;
}

/** The Service that a host name stands for, in a pod of the given namespace. */
export function parseServiceName(cluster: ClusterView, host: string, fromNamespace: string): ServiceName | undefined {
  if (isIp(host) || host === "localhost") return undefined;
  const [name = "", namespace, svc, ...domain] = canonicalHost(host).split(".");
  if (svc === undefined) return { name, namespace: namespace ?? fromNamespace, certain: false };
  const knownDomain = meshOf(cluster)?.clusterDomain;
  const isOurs = domain.length === 0 || knownDomain === undefined || domain.join(".") === knownDomain;
  return svc === "svc" && namespace && isOurs ? { name, namespace, certain: true } : undefined;
}

const MOST_ALIASES = 5;

/** The Service that a pod reaches when it dials a host, by ClusterIP or by name, through any ExternalName. */
export function resolveService(cluster: ClusterView, host: string, fromNamespace: string): Service | undefined {
  let current = canonicalHost(host);
  for (let aliases = 0; aliases <= MOST_ALIASES; aliases++) {
    const named = parseServiceName(cluster, current, fromNamespace);
    const service = named
      ? cluster.get("Service", named.namespace, named.name)
      : serviceWithClusterIp(cluster, current);
    if (service?.spec.type !== "ExternalName") return service;
    current = canonicalHost(service.spec.externalName ?? "");
  }
  return undefined;
}
