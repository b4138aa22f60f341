// Decides which free-form values enter a snapshot. Everything is an allow-list: a secret in a place
// that nobody thought of is dropped with the rest.
import { dump } from "js-yaml";
import { memoizeByText } from "../memo";
import * as keys from "../model/linkerd-keys";
import { certificateBlocks } from "../net/pem";
import { parsePort } from "../net/ports";
import { isInlets, maskInlets } from "../trace/inlets/command-line";
import { programOf } from "../trace/relays/programs";
import { maskRelay } from "../trace/relays/words";
import { MASKED } from "../model/container-words";
import { dialledNames, isDialledName } from "./dialled-names";
import * as foreign from "../model/foreign-keys";
import { isRecord, requiredText } from "../model/fields";
import type { Container } from "../model/objects";
import { parseYamlRecord } from "../model/yaml";

export const ACKNOWLEDGE_ANNOTATION = "mirrorpath/acknowledge";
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
  ACKNOWLEDGE_ANNOTATION,
  keys.EXPORTED,
  keys.DISCOVERY_TRUST_DOMAIN,
  keys.DISCOVERY_CLUSTER_DOMAIN,
  foreign.HELM_RELEASE,
  foreign.ARGO_TRACKING_ID,
  foreign.INGRESS_CLASS,
  ...Object.values(foreign.SERVICE_UPSTREAM),
  ...Object.values(foreign.TAILSCALE_ANNOTATIONS),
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
const SWITCHES = [...Object.values(foreign.CILIUM_SETTINGS), foreign.NGINX_GLOBAL_UPSTREAM];

/** The words of a Link's controller and of ingress controllers that rules read. */
const KEPT_WORDS = [
  /^(?:service-mirror|\/nginx-ingress-controller)$/,
  /^--?enable-(?:headless-services|namespace-creation)(?:=\w{1,5})?$/,
  /^--?(?:configmap|ingress-class|tcp-services-configmap|configmap-tcp-services)=(?:\$\(POD_NAMESPACE\)\/)?[a-z0-9./-]+$/,
  /^--providers\.kubernetesingress\.nativelbbydefault(?:=\w{1,5})?$/i,
  /^--providers\.kubernetescrd\.allowcrossnamespace(?:=\w{1,5})?$/i,
  /^--entrypoints\.[\w-]+\.address=[\d.]*:\d+(?:\/tcp|\/udp)?$/i,
];

/** An entry of a ConfigMap of TCP services: a Service's port, and what to do about PROXY headers or TLS. */
const TCP_SERVICE = /^[a-z0-9-]+\/[a-z0-9-]+:[a-z0-9-]+(?::(?:PROXY(?:-V[12])?|proxy|ssl)?){0,2}$/;

const isKeptAnnotation = memoizeByText(
  1000,
  (key) => ANNOTATIONS.has(key) || foreign.BALANCER_STREAM_ANNOTATION.test(key),
);

export function keptAnnotations(annotations: unknown): Record<string, string> | undefined {
  if (!isRecord(annotations)) return undefined;
  let kept: Record<string, string> | undefined;
  for (const key in annotations) if (isKeptAnnotation(key)) (kept ??= {})[key] = requiredText.parse(annotations[key]);
  return kept;
}

const keptRoots = memoizeByText(100, certificatesIn);

function keptProxyEnv(env: Container["env"]): Container["env"] {
  return env
    .filter(({ name }) => PROXY_ENV.has(name))
    .map(({ name, value }) => ({ name, value: name === keys.TRUST_ANCHORS_ENV && value ? keptRoots(value) : value }));
}

export function maskContainer(given: Container): Container {
  if (isInlets(given)) return maskInlets({ ...given, volumeMounts: undefined, dials: undefined });
  const program = programOf(given);
  // Mounts lead to the ConfigMap that holds a relay's configuration file.
  if (program)
    return maskRelay({ ...given, volumeMounts: program.readsFile ? given.volumeMounts : undefined }, program);
  const { name, image, command, args, env, ports } = given;
  const words = command.length > 0 ? [...command, ...args] : args;
  const isLinkerds = name === keys.PROXY_CONTAINER || name === keys.INIT_CONTAINER;
  const dials = given.dials?.filter(isDialledName) ?? (isLinkerds ? [] : dialledNames(env, words));
  const kept: Container = {
    name,
    image,
    command: [],
    args: name === keys.INIT_CONTAINER ? args : words.filter((word) => KEPT_WORDS.some((one) => one.test(word))),
    env: name === keys.PROXY_CONTAINER ? keptProxyEnv(env) : [],
    ports,
  };
  if (dials.length > 0) kept.dials = dials;
  return kept;
}

function certificatesIn(pem: unknown): string {
  return typeof pem === "string" ? certificateBlocks(pem).join("") : "";
}

function keptIssuer(identity: unknown): object {
  const issuer = isRecord(identity) ? identity.issuer : undefined;
  if (!isRecord(issuer)) return {};
  const tls = { crtPEM: certificatesIn(isRecord(issuer.tls) && issuer.tls.crtPEM) };
  return { identity: { issuer: { ...scalars(issuer, ["scheme"]), tls } } };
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
  return dump(
    {
      ...scalars(values, INSTALL_VALUES),
      identityTrustAnchorsPEM: certificatesIn(values.identityTrustAnchorsPEM),
      ...keptIssuer(values.identity),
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
    ...(roots !== undefined && { [keys.ROOTS_KEY]: certificatesIn(roots) }),
    ...Object.fromEntries(
      Object.entries(data ?? {}).filter(([key, value]) => SWITCHES.includes(key) && /^[a-z]{1,8}$/i.test(value)),
    ),
    ...Object.fromEntries(
      Object.entries(data ?? {})
        .filter(([key]) => parsePort(key))
        .map(([port, entry]) => [port, TCP_SERVICE.test(entry) ? entry : MASKED]),
    ),
  };
}
