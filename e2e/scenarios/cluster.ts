import { dump } from "js-yaml";
import { standInControllers } from "./controllers";
import { deployment, namespace, node, service, type Manifest, type PortManifest, type ServiceSpec } from "./manifest";
import { SAMPLE_ROOT } from "./roots";

export const MULTICLUSTER = "linkerd-multicluster";
export const GATEWAY_IDENTITY = `linkerd-gateway.${MULTICLUSTER}.serviceaccount.identity.linkerd.cluster.local`;

export interface ClusterOptions {
  name: string;
  nodes: string[];
  /** The first two octets of the pod range and of the Service range. */
  pods?: string;
  services?: string;
  version?: string;
  clusterNetworks?: string;
  domain?: string;
  roots?: string;
}

export interface LinkOptions {
  address: string;
  port: number;
  probePort: number;
  /** The API server's URL in the Link's credentials. */
  apiServer: string;
}

const CURRENT_VERSION = "edge-26.8.3";

/** Builds a cluster that runs Linkerd, for tests. */
export class SampleCluster {
  readonly name: string;
  readonly serviceRange: string;
  objects: Manifest[] = [];
  private readonly isCurrent: boolean;
  private lastClusterIp = 10;

  constructor(private readonly options: ClusterOptions) {
    const { name, nodes, pods = "10.42", services = "10.43", version = CURRENT_VERSION, roots = SAMPLE_ROOT } = options;
    this.name = name;
    this.serviceRange = `${services}.0.0/16`;
    this.isCurrent = version === CURRENT_VERSION;
    const values = dump({
      clusterDomain: this.domain,
      clusterNetworks: options.clusterNetworks ?? "10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16",
      identityTrustDomain: this.domain,
      linkerdVersion: version,
      proxy: { nativeSidecar: this.isCurrent },
    });
    const configMap = (name: string, data: Record<string, string>): Manifest => ({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name, namespace: "linkerd" },
      data,
    });
    this.add(
      ...nodes.map((address, index) => node(`${name}-node-${index + 1}`, address, `${pods}.${index}.0/24`)),
      ...["default", "kube-system", "linkerd", MULTICLUSTER].map(namespace),
      service("default", "kubernetes", {
        clusterIP: `${services}.0.1`,
        ports: [{ name: "https", port: 443, targetPort: 6443 }],
      }),
      configMap("linkerd-config", { values }),
      configMap("linkerd-identity-trust-roots", { "ca-bundle.crt": roots }),
      deployment(
        "linkerd",
        "linkerd-proxy-injector",
        { name: "proxy-injector", image: `cr.l5d.io/linkerd/controller:${version}` },
        { labels: { "linkerd.io/control-plane-component": "proxy-injector" } },
      ),
    );
  }

  get domain(): string {
    return this.options.domain ?? "cluster.local";
  }

  get gatewayIdentity(): string {
    return GATEWAY_IDENTITY.replace("cluster.local", this.domain);
  }

  add(...objects: Manifest[]): this {
    for (const object of objects) {
      const space = object.metadata.namespace;
      if (space && !this.objects.some(({ kind, metadata }) => kind === "Namespace" && metadata.name === space))
        this.objects.push(namespace(space));
      if (object.kind === "Service" && object.spec && object.spec.type !== "ExternalName") {
        object.spec.clusterIP ??= this.serviceRange.replace("0.0/16", `5.${++this.lastClusterIp}`);
      }
      this.objects.push(object);
    }
    return this;
  }

  /** The object with this name; for a pod, with a name that starts so. */
  find(kind: string, name: string): Manifest {
    const found = this.objects.find(
      ({ kind: own, metadata }) =>
        own === kind && (metadata.name === name || (kind === "Pod" && metadata.labels?.app === name)),
    );
    if (!found) throw new Error(`${this.name} has no ${kind} ${name}`);
    return found;
  }

  /** Removes one object, or every object of a kind. */
  remove(kind: string, name?: string): this {
    const gone = name === undefined ? undefined : this.find(kind, name);
    this.objects = this.objects.filter((object) => (gone ? object !== gone : object.kind !== kind));
    return this;
  }

  /** Lets the stand-in controllers catch up with whatever was changed. */
  settle(outsideDns?: Record<string, string[]>): this {
    const made = standInControllers(this.objects, outsideDns);
    this.remove("Pod")
      .remove("Endpoints")
      .remove("Lease")
      .objects.push(...made);
    return this;
  }

  withApp(space: string, name: string, ports: PortManifest[], exported = false): this {
    return this.add(
      deployment(space, name, { name: "app", image: `registry.example.com/${name}:1` }),
      service(
        space,
        name,
        { selector: { app: name }, ports },
        { labels: exported ? { "mirror.linkerd.io/exported": "true" } : {} },
      ),
    );
  }

  withGateway(type: "ClusterIP" | "NodePort" | "LoadBalancer", balancer?: string): this {
    const nodePort = (port: number): object => (type === "ClusterIP" ? {} : { nodePort: port });
    const spec: ServiceSpec = {
      type,
      selector: { app: "linkerd-gateway" },
      ports: [
        { name: "mc-gateway", port: 4143, ...nodePort(31500) },
        { name: "mc-probe", port: 4191, ...nodePort(31501) },
      ],
    };
    const annotations = {
      "mirror.linkerd.io/multicluster-gateway": "true",
      "mirror.linkerd.io/gateway-identity": this.gatewayIdentity,
    };
    return this.add(
      deployment(
        MULTICLUSTER,
        "linkerd-gateway",
        { name: "pause", image: "registry.k8s.io/pause:3.2" },
        { annotations: { "config.linkerd.io/enable-gateway": "true" } },
      ),
      {
        ...service(MULTICLUSTER, "linkerd-gateway", spec, { annotations }),
        status: { loadBalancer: { ingress: balancer ? [{ ip: balancer }] : [] } },
      },
    );
  }

  /** Adds a Link, its controller of this version's generation, and a mirror of each of the target's exports. */
  linkTo(target: SampleCluster, { address, port, probePort, apiServer }: LinkOptions): this {
    const { name } = target;
    const owned = { "mirror.linkerd.io/cluster-name": name };
    const kubeconfig = dump({
      clusters: [{ name, cluster: { server: apiServer } }],
      users: [{ name, user: { token: "sample-link-token" } }],
    });
    const link: Manifest = {
      apiVersion: `multicluster.linkerd.io/${this.isCurrent ? "v1alpha3" : "v1alpha1"}`,
      kind: "Link",
      metadata: { name, namespace: MULTICLUSTER },
      spec: {
        targetClusterName: name,
        targetClusterDomain: target.domain,
        targetClusterLinkerdNamespace: "linkerd",
        clusterCredentialsSecret: `cluster-credentials-${name}`,
        gatewayAddress: address,
        gatewayPort: String(port),
        gatewayIdentity: target.gatewayIdentity,
        probeSpec: { path: "/ready", period: "3s", port: String(probePort) },
        selector: { matchLabels: { "mirror.linkerd.io/exported": "true" } },
        ...(this.isCurrent && {
          federatedServiceSelector: { matchLabels: { "mirror.linkerd.io/federated": "member" } },
        }),
      },
    };
    const [controller, component, probe] = this.isCurrent
      ? [`controller-${name}`, "controller", `probe-${name}`]
      : [`linkerd-service-mirror-${name}`, "service-mirror", `probe-gateway-${name}`];
    const mirrors = target.objects
      .filter(({ kind, metadata }) => kind === "Service" && metadata.labels?.["mirror.linkerd.io/exported"])
      .map(({ metadata, spec }) =>
        service(
          metadata.namespace ?? "",
          `${metadata.name}-${name}`,
          { ports: structuredClone((spec as ServiceSpec).ports) },
          { labels: { ...owned, "mirror.linkerd.io/mirrored-service": "true" } },
        ),
      );
    return this.add(
      link,
      {
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: `cluster-credentials-${name}`, namespace: MULTICLUSTER },
        type: "mirror.linkerd.io/remote-kubeconfig",
        data: { kubeconfig: btoa(kubeconfig) },
      },
      deployment(
        MULTICLUSTER,
        controller,
        {
          name: component,
          image: `cr.l5d.io/linkerd/controller:${this.options.version ?? CURRENT_VERSION}`,
          args: ["service-mirror", name],
        },
        { labels: { ...owned, component } },
      ),
      service(
        MULTICLUSTER,
        probe,
        { ports: [{ name: "mc-probe", port: probePort }] },
        { labels: { ...owned, "mirror.linkerd.io/mirrored-gateway": "true" } },
      ),
      ...mirrors,
    );
  }
}
