// Decides which free-form values enter a snapshot. Everything is an allow-list: a secret in a place
// that nobody thought of is dropped with the rest.
import { dump } from "js-yaml";
import * as keys from "../linkerd/keys";
import { certificateBlocks } from "../net/pem";
import { isInlets, maskInlets } from "../trace/inlets/command-line";
import { isRecord } from "./lenient";
import type { Container } from "./objects";
import { parseYamlRecord } from "./yaml";

export const HELM_RELEASE = "meta.helm.sh/release-name";
export const ARGO_TRACKING_ID = "argocd.argoproj.io/tracking-id";
export const REQUEST_ANNOTATION = "mirrorpath/request";

const ANNOTATIONS = new Set([
  keys.REMOTE_NAME,
  keys.REMOTE_RESOURCE_VERSION,
  keys.REMOTE_GATEWAY_IDENTITY,
  keys.GATEWAY_IDENTITY,
  keys.MULTICLUSTER_GATEWAY,
  keys.REMOTE_DISCOVERY,
  keys.LOCAL_DISCOVERY,
  keys.INJECT,
  keys.PROXY_VERSION,
  keys.ENABLE_GATEWAY,
  keys.SKIP_OUTBOUND_PORTS,
  keys.SKIP_SUBNETS,
  keys.SKIP_INBOUND_PORTS,
  keys.DEFAULT_POLICY,
  keys.OPAQUE_PORTS,
  keys.PROBE_PATH,
  REQUEST_ANNOTATION,
  HELM_RELEASE,
  ARGO_TRACKING_ID,
]);

const PROXY_ENV = new Set([
  keys.PROFILE_NETWORKS_ENV,
  keys.LOCAL_NAME_ENV,
  keys.GATEWAY_SUFFIXES_ENV,
  keys.DEFAULT_POLICY_ENV,
  keys.TRUST_ANCHORS_ENV,
  "_l5d_ns",
  "_l5d_trustdomain",
]);

const INSTALL_VALUES = ["clusterDomain", "clusterNetworks", "identityTrustDomain", "linkerdVersion"];

export function keptAnnotations(annotations: Record<string, string> | undefined): Record<string, string> | undefined {
  const kept = Object.entries(annotations ?? {}).filter(([key]) => ANNOTATIONS.has(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function keptProxyEnv(env: Container["env"]): Container["env"] {
  return env
    .filter(({ name }) => PROXY_ENV.has(name))
    .map(({ name, value }) => ({
      name,
      value: name === keys.TRUST_ANCHORS_ENV && value ? certificateBlocks(value).join("") : value,
    }));
}

export function maskContainer(container: Container): Container {
  if (isInlets(container)) return maskInlets(container);
  return {
    ...container,
    command: [],
    args: container.name === keys.INIT_CONTAINER ? container.args : [],
    env: container.name === keys.PROXY_CONTAINER ? keptProxyEnv(container.env) : [],
  };
}

function scalars(record: unknown, names: string[]): Record<string, unknown> {
  if (!isRecord(record)) return {};
  return Object.fromEntries(
    names.filter((name) => ["string", "number"].includes(typeof record[name])).map((name) => [name, record[name]]),
  );
}

/** Install values can hold private keys, so they are cut down to the few that are read. */
function keptInstallValues(yaml: string): string {
  const values = parseYamlRecord(yaml);
  const anchors = values.identityTrustAnchorsPEM;
  return dump(
    {
      ...scalars(values, INSTALL_VALUES),
      identityTrustAnchorsPEM: typeof anchors === "string" ? certificateBlocks(anchors).join("") : "",
      proxy: scalars(values.proxy, ["opaquePorts", "defaultInboundPolicy"]),
      proxyInit: scalars(values.proxyInit, ["ignoreOutboundPorts", "ignoreInboundPorts"]),
    },
    { lineWidth: -1 },
  );
}

export function keptConfigData(data: Record<string, string> | undefined): Record<string, string> {
  const roots = data?.[keys.ROOTS_KEY];
  return {
    ...(data?.values !== undefined && { values: keptInstallValues(data.values) }),
    ...(roots !== undefined && { [keys.ROOTS_KEY]: certificateBlocks(roots).join("") }),
  };
}

function serverInKubeconfig(base64: string): unknown {
  try {
    const { clusters } = parseYamlRecord(atob(base64));
    const first: unknown = Array.isArray(clusters) ? clusters[0] : undefined;
    return isRecord(first) && isRecord(first.cluster) ? first.cluster.server : undefined;
  } catch {
    return undefined;
  }
}

/** An API server's URL without a user, password or query. The path stays: proxies name the cluster there. */
export function bareServerUrl(server: unknown): string | undefined {
  if (typeof server !== "string" || !URL.canParse(server)) return undefined;
  const { protocol, host, pathname } = new URL(server);
  return /^https?:$/.test(protocol) ? `${protocol}//${host}${pathname.replace(/\/$/, "")}` : undefined;
}

export function apiServerOf(kubeconfig: string | undefined, alreadyKept: string | undefined): string | undefined {
  return bareServerUrl(kubeconfig === undefined ? alreadyKept : serverInKubeconfig(kubeconfig));
}
