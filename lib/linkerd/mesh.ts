import { memoize } from "../memo";
import { isLive } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { section, text } from "../model/fields";
import { labelSelector, type LabelSelector } from "../model/metadata";
import type { ConfigMap, Deployment, Pod } from "../model/objects";
import { parseYamlRecord } from "../model/yaml";
import { networksIn } from "../net/ip";
import { CONFIG_MAP, CONTROL_PLANE_COMPONENT } from "../model/linkerd-keys";

const DEFAULT_OPAQUE_PORTS = "25,587,3306,4444,5432,6379,9300,11211";

const installValues = section({
  clusterDomain: text,
  clusterNetworks: text,
  identity: section({ issuer: section({ scheme: text, tls: section({ crtPEM: text }) }) }),
  identityTrustAnchorsPEM: text,
  identityTrustDomain: text,
  linkerdVersion: text,
  proxy: section({ opaquePorts: text, defaultInboundPolicy: text }),
  proxyInjector: section({ namespaceSelector: labelSelector }),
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
  issuer: string | undefined;
  issuerScheme: string | undefined;
  trustDomain: string;
  defaultPolicy: string | undefined;
  opaquePorts: string | undefined;
  ignoreInboundPorts: string | undefined;
  ignoreOutboundPorts: string | undefined;
  /** The namespaces whose pods the injector is asked about. */
  injectedNamespaces: LabelSelector;
}

const meshIn = memoize((configMap: ConfigMap): Mesh => {
  const values = installValues.parse(parseYamlRecord(configMap.data.values ?? ""));
  return {
    configMap,
    namespace: configMap.metadata.namespace,
    version: values.linkerdVersion,
    clusterDomain: values.clusterDomain,
    clusterNetworks: values.clusterNetworks ? networksIn(values.clusterNetworks) : undefined,
    trustAnchors: values.identityTrustAnchorsPEM,
    issuer: values.identity.issuer.tls.crtPEM,
    issuerScheme: values.identity.issuer.scheme,
    trustDomain: values.identityTrustDomain || values.clusterDomain || "cluster.local",
    defaultPolicy: values.proxy.defaultInboundPolicy,
    opaquePorts: values.proxy.opaquePorts,
    ignoreInboundPorts: values.proxyInit.ignoreInboundPorts,
    ignoreOutboundPorts: values.proxyInit.ignoreOutboundPorts,
    injectedNamespaces: values.proxyInjector.namespaceSelector,
  };
});

export const meshOf = memoize((cluster: ClusterView): Mesh | undefined => {
  const candidates = cluster.all("ConfigMap").filter(({ metadata }) => metadata.name === CONFIG_MAP);
  const configMap = candidates.find(({ metadata }) => metadata.namespace === "linkerd") ?? candidates[0];
  return configMap && meshIn(configMap);
});

/** The usual one, where `linkerd-config` was not read. */
export function controlPlaneNamespace(cluster: ClusterView): string {
  return meshOf(cluster)?.namespace ?? "linkerd";
}

export function defaultOpaquePorts(cluster: ClusterView): string {
  return meshOf(cluster)?.opaquePorts ?? DEFAULT_OPAQUE_PORTS;
}

/** The identity that a mesh gives the pods of a ServiceAccount. */
export function identityIn({ namespace: own, trustDomain }: Mesh, namespace: string, account: string): string {
  return `${account}.${namespace}.serviceaccount.identity.${own}.${trustDomain}`;
}

export interface ControlPlanePart {
  deployment: Deployment | undefined;
  pods: Pod[];
}

function controlPlanePart(component: string): (cluster: ClusterView) => ControlPlanePart {
  const belongs = ({ metadata }: Deployment | Pod): boolean => metadata.labels?.[CONTROL_PLANE_COMPONENT] === component;
  return memoize((cluster: ClusterView) => {
    const namespace = controlPlaneNamespace(cluster);
    return {
      deployment: cluster.inNamespace("Deployment", namespace).find(belongs),
      pods: cluster.inNamespace("Pod", namespace).filter((pod) => belongs(pod) && isLive(pod)),
    };
  });
}

/** It tells proxies where a Service leads. Its pods run the policy controller too. */
export const destinationOf = controlPlanePart("destination");
/** It signs the proxies' certificates. */
export const identityServiceOf = controlPlanePart("identity");
