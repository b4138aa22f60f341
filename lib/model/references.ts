// The single objects that others point to, which a live cluster is then asked for by name.
import { TCP_SERVICES_FLAGS } from "./foreign-keys";
import { LEASE_PREFIX, MIRRORED_SERVICE, REMOTE_DISCOVERY } from "./linkerd-keys";
import type { ClusterObject, Kind, Pod } from "./objects";
import type { PodSpec } from "./pod-spec";

export interface Reference {
  kind: Kind;
  namespace: string;
  name: string;
}

const OBJECT_NAME = /^[a-z0-9][a-z0-9.-]{0,252}$/;

/** The ConfigMap that one of these flags names, as NAMESPACE/NAME. */
export function configMapByFlag({ containers }: PodSpec, ownNamespace: string, flags: string[]): Reference | undefined {
  const word = containers.flatMap(({ args }) => args).find((arg) => flags.some((flag) => arg.startsWith(`${flag}=`)));
  const [namespace, name] =
    word
      ?.replace(/^[^=]*=/, "")
      .replace("$(POD_NAMESPACE)", ownNamespace)
      .split("/") ?? [];
  return namespace && name ? { kind: "ConfigMap", namespace, name } : undefined;
}

/** The ConfigMap from which an ingress-nginx or HAProxy controller takes its settings. */
export function settingsOf({ metadata, spec }: Pod): Reference | undefined {
  return configMapByFlag(spec, metadata.namespace, ["--configmap"]);
}

/** The ConfigMaps that may hold a relay's route. No other pod keeps its volumes. */
function routesOf(spec: PodSpec, namespace: string): (Reference | undefined)[] {
  const mounted = spec.volumes?.map(
    ({ configMap }) => configMap && { kind: "ConfigMap" as const, namespace, name: configMap.name },
  );
  return [configMapByFlag(spec, namespace, TCP_SERVICES_FLAGS), ...(mounted ?? [])];
}

function namedBy(object: ClusterObject): (Reference | undefined)[] {
  const { namespace, name } = object.metadata;
  if (object.kind === "Pod") return [settingsOf(object), ...routesOf(object.spec, namespace)];
  if (object.kind === "Deployment") return routesOf(object.spec.template.spec, namespace);
  if (object.kind !== "Link") return [];
  return [
    { kind: "Secret", namespace, name: object.spec.clusterCredentialsSecret ?? "" },
    { kind: "Lease", namespace, name: `${LEASE_PREFIX}${name}` },
  ];
}

export function referencesOf(object: ClusterObject): Reference[] {
  return namedBy(object).filter((one): one is Reference => OBJECT_NAME.test(one?.name ?? ""));
}

export function usesRemoteDiscovery({ kind, metadata: { labels, annotations } }: ClusterObject): boolean {
  return (
    kind === "Service" &&
    labels?.[MIRRORED_SERVICE] === "true" &&
    !!(labels[REMOTE_DISCOVERY] ?? annotations?.[REMOTE_DISCOVERY])
  );
}
