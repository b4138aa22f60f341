// Decides which free-form values enter a snapshot. Everything is an allow-list: a secret in a place
// that nobody thought of is dropped with the rest.
import { dump } from "js-yaml";
import { concatenated } from "../collections";
import { memoizeByText } from "../memo";
import { MASKED } from "../model/container-words";
import { isRecord } from "../model/fields";
import * as foreign from "../model/foreign-keys";
import * as keys from "../model/linkerd-keys";
import { labelSelector } from "../model/metadata";
import type { ClusterObject } from "../model/objects";
import type { Container, PodSpec } from "../model/pod-spec";
import { parseYamlRecord } from "../model/yaml";
import { certificateBlocks } from "../net/pem";
import { parsePort } from "../net/ports";
import { isInlets, maskInlets } from "../trace/flavours/inlets/command-line";
import { programOf } from "../trace/relays/programs";
import { maskRelay } from "../trace/relays/words";
import { dialledNames, isDialledName, withoutAliased } from "./dialled-names";
import { relayFilesIn } from "./relay-files";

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

/** The words of a Link's controller, of ingress controllers and of linkerd-failover that rules read. */
const KEPT_WORDS = [
  /^(?:service-mirror|\/nginx-ingress-controller)$/,
  /^--?enable-(?:headless-services|namespace-creation)(?:=\w{1,5})?$/,
  /^--?(?:configmap|ingress-class|tcp-services-configmap|configmap-tcp-services)=(?:\$\(POD_NAMESPACE\)\/)?[a-z0-9./-]+$/,
  /^--(?:ingress\.class=[a-z0-9.-]+|empty-ingress-class(?:=\w{1,5})?)$/,
  /^--providers\.kubernetes(?:ingress|gateway)\.nativelbbydefault(?:=\w{1,5})?$/i,
  /^--providers\.kubernetescrd\.allowcrossnamespace(?:=\w{1,5})?$/i,
  /^--selector=failover\.linkerd\.io\/controlled-by=[\w.-]+$/,
  /^--entrypoints\.[\w-]+\.address=[\d.]*:\d+(?:\/tcp|\/udp)?$/i,
];

/** An entry of a ConfigMap of TCP services: a Service's port, and what to do about PROXY headers or TLS. */
const TCP_SERVICE = /^[a-z0-9-]+\/[a-z0-9-]+:[a-z0-9-]+(?::(?:PROXY(?:-V[12])?|proxy|ssl)?){0,2}$/;

const keptRoots = memoizeByText(100, certificatesIn);

function keptProxyEnv(env: Container["env"]): Container["env"] {
  return env
    .filter(({ name }) => PROXY_ENV.has(name))
    .map(({ name, value }) => ({ name, value: name === keys.TRUST_ANCHORS_ENV && value ? keptRoots(value) : value }));
}

function maskContainer(given: Container): Container {
  if (isInlets(given)) return maskInlets({ ...given, volumeMounts: undefined, dials: undefined });
  const program = programOf(given);
  // Mounts lead to the ConfigMap that holds a relay's configuration file.
  if (program)
    return maskRelay({ ...given, volumeMounts: program.readsFile ? given.volumeMounts : undefined }, program);
  const { name, image, command, args, env, ports, readinessProbe, livenessProbe, startupProbe } = given;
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
    ...(!isLinkerds && { readinessProbe, livenessProbe, startupProbe }),
  };
  return dials.length > 0 ? { ...kept, dials } : kept;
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

function keptInjector(injector: unknown): object {
  const namespaceSelector = isRecord(injector) && labelSelector.parse(injector.namespaceSelector);
  return namespaceSelector ? { proxyInjector: { namespaceSelector } } : {};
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
      ...keptInjector(values.proxyInjector),
    },
    { lineWidth: -1, skipInvalid: true, noRefs: true },
  );
}

function keptConfigData(data: Record<string, string>): Record<string, string> {
  const roots = data[keys.ROOTS_KEY];
  return {
    ...(data.values !== undefined && { values: keptInstallValues(data.values) }),
    ...(roots !== undefined && { [keys.ROOTS_KEY]: certificatesIn(roots) }),
    ...Object.fromEntries(
      Object.entries(data).filter(([key, value]) => SWITCHES.includes(key) && /^[a-z]{1,8}$/i.test(value)),
    ),
    ...Object.fromEntries(
      Object.entries(data)
        .filter(([key]) => parsePort(key))
        .map(([port, entry]) => [port, TCP_SERVICE.test(entry) ? entry : MASKED]),
    ),
  };
}

/** Volumes are kept only where a relay mounts them, and host aliases only to rule out dialled names. */
function maskPodSpec({ volumes, hostAliases, ...spec }: PodSpec): PodSpec {
  const aliases = hostAliases?.flatMap(({ hostnames }) => hostnames);
  const containers = spec.containers
    .map(maskContainer)
    .map((one) => (aliases?.length ? withoutAliased(one, aliases) : one));
  const masked: PodSpec = { ...spec, containers, initContainers: spec.initContainers.map(maskContainer) };
  const mounts = concatenated(containers.map(({ volumeMounts = [] }) => volumeMounts));
  if (mounts.length === 0) return masked;
  return { ...masked, volumes: volumes?.filter(({ name }) => mounts.some((mount) => mount.name === name)) };
}

export function maskObject(object: ClusterObject): ClusterObject {
  switch (object.kind) {
    case "Pod":
      return { ...object, spec: maskPodSpec(object.spec) };
    case "Deployment": {
      const { template } = object.spec;
      return { ...object, spec: { ...object.spec, template: { ...template, spec: maskPodSpec(template.spec) } } };
    }
    case "ConfigMap": {
      const files = [...(object.relayFiles ?? []), ...relayFilesIn(object.data)];
      return { ...object, data: keptConfigData(object.data), relayFiles: files.length > 0 ? files : undefined };
    }
    default:
      return object;
  }
}
