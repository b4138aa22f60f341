// A STAND-IN for the controllers that a bare API server lacks: it rolls pods from their templates, injects
// them, fills Endpoints, and repairs mirrors from their Link. It is not Linkerd, and carries no traffic.
import { CLUSTER_NAME, LEASE_PREFIX, REMOTE_GATEWAY_IDENTITY, REMOTE_NAME } from "@/lib/model/linkerd-keys";
import { parseYamlRecord } from "@/lib/model/yaml";
import type { ContainerManifest, DeploymentSpec, Labels, Manifest, PodSpecManifest, ServiceSpec } from "./manifest";

function ofKind(objects: Manifest[], kind: string): Manifest[] {
  return objects.filter((object) => object.kind === kind);
}

function hashOf(value: unknown): string {
  const text = JSON.stringify(value);
  let hash = 7;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) >>> 0;
  return hash.toString(16).padStart(8, "0");
}

function injected(
  objects: Manifest[],
  { metadata, spec }: DeploymentSpec["template"],
): { spec: PodSpecManifest; annotations: Labels } {
  const config = objects.find((object) => object.metadata.name === "linkerd-config");
  const roots = objects.find((object) => object.metadata.name === "linkerd-identity-trust-roots");
  const annotations = metadata.annotations ?? {};
  if (!config || annotations["linkerd.io/inject"] !== "enabled") return { spec, annotations };
  const values = parseYamlRecord(config.data?.values ?? "");
  const version = String(values.linkerdVersion);
  const env = {
    LINKERD2_PROXY_DESTINATION_PROFILE_NETWORKS: String(values.clusterNetworks),
    LINKERD2_PROXY_IDENTITY_LOCAL_NAME: `$(_pod_sa).$(_pod_ns).serviceaccount.identity.linkerd.${String(values.identityTrustDomain)}`,
    LINKERD2_PROXY_IDENTITY_TRUST_ANCHORS: roots?.data?.["ca-bundle.crt"] ?? "",
    ...(annotations["config.linkerd.io/enable-gateway"] && {
      LINKERD2_PROXY_INBOUND_GATEWAY_SUFFIXES: `svc.${String(values.clusterDomain)}.`,
    }),
  };
  const proxy: ContainerManifest = {
    name: "linkerd-proxy",
    image: `cr.l5d.io/linkerd/proxy:${version}`,
    env: Object.entries(env).map(([name, value]) => ({ name, value })),
  };
  const isNative = (values.proxy as { nativeSidecar?: boolean }).nativeSidecar;
  return {
    annotations: { ...annotations, "linkerd.io/proxy-version": version },
    spec: isNative
      ? { ...spec, initContainers: [{ ...proxy, restartPolicy: "Always" }] }
      : { ...spec, containers: [proxy, ...spec.containers] },
  };
}

/** A pod whose template is unchanged stays as it is, with the settings that it was injected with. */
function rollPods(objects: Manifest[]): Manifest[] {
  const existing = ofKind(objects, "Pod");
  const host = ofKind(objects, "Node").at(-1);
  const prefix = String(host?.spec?.podCIDR).replace(/0\/24$/, "");
  let lastOctet = Math.max(9, ...existing.map(({ status }) => Number(String(status?.podIP).split(".").at(-1))));
  return ofKind(objects, "Deployment").flatMap(({ metadata: { name, namespace }, spec }) => {
    const { replicas, template } = spec as unknown as DeploymentSpec;
    const hash = hashOf(template);
    return Array.from({ length: replicas }, (_, index): Manifest => {
      const podName = `${name}-${hash}-${index}`;
      const kept = existing.find(({ metadata }) => metadata.name === podName && metadata.namespace === namespace);
      if (kept) return kept;
      const pod = injected(objects, template);
      return {
        apiVersion: "v1",
        kind: "Pod",
        metadata: {
          name: podName,
          namespace,
          labels: { ...template.metadata.labels, "pod-template-hash": hash },
          annotations: pod.annotations,
          ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: `${name}-${hash}`, uid: hash }],
        },
        spec: { nodeName: host?.metadata.name, ...structuredClone(pod.spec) },
        status: { phase: "Running", podIP: `${prefix}${++lastOctet}`, conditions: [{ type: "Ready", status: "True" }] },
      };
    });
  });
}

function endpoints(
  { metadata: { name, namespace } }: Manifest,
  subset: Record<string, object[]>,
  annotations?: Labels,
): Manifest {
  const hasAddress = !!subset.addresses?.length || !!subset.notReadyAddresses?.length;
  return {
    apiVersion: "v1",
    kind: "Endpoints",
    metadata: { name, namespace, annotations },
    subsets: hasAddress ? [subset] : [],
  };
}

function podAddresses(service: Manifest, pods: Manifest[], readiness: string): { ip: string; nodeName: unknown }[] {
  const selector = Object.entries((service.spec as ServiceSpec).selector ?? {});
  return pods
    .filter(
      ({ metadata }) =>
        metadata.namespace === service.metadata.namespace &&
        selector.every(([key, value]) => metadata.labels?.[key] === value),
    )
    .filter(({ status }) =>
      (status?.conditions as Labels[]).some((one) => one.type === "Ready" && one.status === readiness),
    )
    .map(({ spec, status }) => ({ ip: String(status?.podIP), nodeName: spec?.nodeName }));
}

function selectedEndpoints(service: Manifest, pods: Manifest[]): Manifest {
  return endpoints(service, {
    addresses: podAddresses(service, pods, "True"),
    notReadyAddresses: podAddresses(service, pods, "False"),
    ports: ((service.spec as ServiceSpec).ports ?? []).map(({ name, port, targetPort }) => ({
      name,
      port: targetPort ?? port,
    })),
  });
}

function lookUp(host: string, services: Manifest[], pods: Manifest[], outsideDns: Record<string, string[]>): string[] {
  if (/^[\d.]+$|^[\da-f]*:[\da-f:]+$/i.test(host)) return [host];
  const service = services.find(({ metadata }) => host.startsWith(`${metadata.name}.${metadata.namespace ?? ""}.svc`));
  if (!service) return outsideDns[host] ?? [];
  const { clusterIP = "" } = service.spec as ServiceSpec;
  return clusterIP === "None" ? podAddresses(service, pods, "True").map(({ ip }) => ip) : [clusterIP];
}

/** The name that a mirror is made with. No later change of the Link reaches it. */
function remoteName({ metadata: { name, namespace = "" } }: Manifest, link: Manifest, existing?: Manifest): string {
  const fromLink = `${name.slice(0, -link.metadata.name.length - 1)}.${namespace}.svc.${String(link.spec?.targetClusterDomain)}`;
  return existing?.metadata.annotations?.[REMOTE_NAME] ?? fromLink;
}

export function repairedEndpoints(
  link: Manifest,
  objects: Manifest[],
  pods: Manifest[],
  outsideDns: Record<string, string[]> = {},
): Manifest[] {
  const services = ofKind(objects, "Service");
  const spec = link.spec as Partial<Labels> & { probeSpec?: Labels };
  const addresses = (spec.gatewayAddress ?? "")
    .split(",")
    .flatMap((host) => lookUp(host, services, pods, outsideDns).map((ip) => ({ ip })));
  return services
    .filter(
      ({ metadata: { labels } }) =>
        labels?.["mirror.linkerd.io/cluster-name"] === link.metadata.name &&
        !labels["multicluster.linkerd.io/remote-discovery"],
    )
    .map((service) => {
      const isProbe = service.metadata.labels?.["mirror.linkerd.io/mirrored-gateway"] === "true";
      const port = Number(isProbe ? spec.probeSpec?.port : spec.gatewayPort);
      const existing = ofKind(objects, "Endpoints").find(
        ({ metadata }) => metadata.name === service.metadata.name && metadata.namespace === service.metadata.namespace,
      );
      // With nothing to write, the real controller leaves what is there.
      if (existing && (!port || addresses.length === 0)) return existing;
      const ports = ((service.spec as ServiceSpec).ports ?? []).map(({ name }) => ({ name, port }));
      return endpoints(
        service,
        { addresses: port ? addresses : [], ports },
        {
          [REMOTE_GATEWAY_IDENTITY]: spec.gatewayIdentity ?? "",
          ...(!isProbe && { [REMOTE_NAME]: remoteName(service, link, existing) }),
        },
      );
    });
}

/** The first pod of a Link's controller leads. */
function leaseOf({ metadata: { name, namespace } }: Manifest, pods: Manifest[]): Manifest {
  const leader = pods.find(({ metadata }) => metadata.labels?.[CLUSTER_NAME] === name);
  return {
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    metadata: { name: `${LEASE_PREFIX}${name}`, namespace },
    spec: { holderIdentity: leader?.metadata.name ?? "" },
  };
}

/** The Pods, Endpoints and Leases that a cluster's other objects call for. */
export function standInControllers(objects: Manifest[], outsideDns: Record<string, string[]> = {}): Manifest[] {
  const pods = rollPods(objects);
  const services = ofKind(objects, "Service");
  return [
    ...pods,
    ...services.filter(({ spec }) => spec?.selector).map((service) => selectedEndpoints(service, pods)),
    ...ofKind(objects, "Link").flatMap((link) => [
      ...repairedEndpoints(link, objects, pods, outsideDns),
      leaseOf(link, pods),
    ]),
  ];
}
