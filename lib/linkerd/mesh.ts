import { memoize } from "../collections";
import type { ClusterView } from "../cluster/view";
import { section, text } from "../model/lenient";
import type { ConfigMap } from "../model/objects";
import { parseYamlRecord } from "../model/yaml";
import { splitList } from "../net/ip";
import { CONFIG_MAP } from "./keys";

const DEFAULT_OPAQUE_PORTS = "25,587,3306,4444,5432,6379,9300,11211";

const installValues = section({
  clusterDomain: text,
  clusterNetworks: text,
  identityTrustAnchorsPEM: text,
  identityTrustDomain: text,
  linkerdVersion: text,
  proxy: section({ opaquePorts: text, defaultInboundPolicy: text }),
  proxyInit: section({ ignoreOutboundPorts: text, ignoreInboundPorts: text }),
});

/** A cluster's Linkerd install, as `linkerd-config` describes it. */
export interface Mesh {
  configMap: ConfigMap;
  namespace: string;
  version: string | undefined;
  clusterDomain: string | undefined;
  clusterNetworks: string[] | undefined;
  trustAnchors: string | undefined;
  trustDomain: string;
  defaultPolicy: string | undefined;
  opaquePorts: string | undefined;
  ignoreInboundPorts: string | undefined;
  ignoreOutboundPorts: string | undefined;
}

export const meshOf = memoize((cluster: ClusterView): Mesh | undefined => {
  const candidates = cluster.all("ConfigMap").filter(({ metadata }) => metadata.name === CONFIG_MAP);
  const configMap = candidates.find(({ metadata }) => metadata.namespace === "linkerd") ?? candidates[0];
  if (!configMap) return undefined;
  const values = installValues.parse(parseYamlRecord(configMap.data.values ?? ""));
  return {
    configMap,
    namespace: configMap.metadata.namespace,
    version: values.linkerdVersion,
    clusterDomain: values.clusterDomain,
    clusterNetworks: values.clusterNetworks ? splitList(values.clusterNetworks) : undefined,
    trustAnchors: values.identityTrustAnchorsPEM,
    trustDomain: values.identityTrustDomain || values.clusterDomain || "cluster.local",
    defaultPolicy: values.proxy.defaultInboundPolicy,
    opaquePorts: values.proxy.opaquePorts,
    ignoreInboundPorts: values.proxyInit.ignoreInboundPorts,
    ignoreOutboundPorts: values.proxyInit.ignoreOutboundPorts,
  };
});

export function defaultOpaquePorts(cluster: ClusterView): string {
  return meshOf(cluster)?.opaquePorts ?? DEFAULT_OPAQUE_PORTS;
}
