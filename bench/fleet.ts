// The objects of a healthy fleet: one calling cluster, and the targets of its Links. Constructed, not recorded.
import { REMOTE_GATEWAY_IDENTITY, REMOTE_NAME } from "@/lib/model/linkerd-keys";
import { GATEWAY_IDENTITY, MULTICLUSTER, SampleCluster } from "@/e2e/scenarios/cluster";
import { deployment, namespace, service, type Labels, type Manifest } from "@/e2e/scenarios/manifest";
import { podLike } from "./pods";

export interface Shape {
  mirrors: number;
  links: number;
  /** Links share these evenly, each selecting its own exports by label. */
  targets: number;
}

export const CALLER = "hub";
export const MIRRORS_PER_NAMESPACE = 50;
const CALLERS_PER_NAMESPACE = 3;
const PODS_PER_UNRELATED_WORKLOAD = 10;
const PORTS = [{ name: "http", port: 8080 }];
const APP = { name: "app", image: "registry.example.com/app:1" };

const count = (length: number): number[] => Array.from({ length }, (_, index) => index);
export const targetName = (target: number): string => `target-${target}`;
export const gatewayOf = (target: number): string => `203.0.113.${target + 1}`;
export const nodeOf = (target: number): string => `192.168.${target + 1}.1`;
/** The nth address of a /16, above those that a sample cluster hands out. */
const address = (prefix: string, index: number): string =>
  `${prefix}.${10 + Math.floor(index / 250)}.${1 + (index % 250)}`;

/** Where the nth mirror stands. A namespace has mirrors of many Links. */
export function placeOf({ links, targets }: Shape, index: number) {
  const [link, service] = [index % links, `api-${index}`];
  return {
    namespace: `team-${Math.floor(index / MIRRORS_PER_NAMESPACE)}`,
    service,
    name: `${service}-link-${link}`,
    link: `link-${link}`,
    target: link % targets,
  };
}

function endpointsOf({ metadata }: Manifest, ip: string, port: number, annotations?: Labels): Manifest {
  const subsets = [{ addresses: [{ ip }], ports: [{ name: "http", port }] }];
  return { apiVersion: "v1", kind: "Endpoints", metadata: { ...metadata, annotations }, subsets };
}

/** Admits every namespace to one app. */
export function ingressPolicy(space: string, app: string): Manifest {
  const spec = {
    podSelector: { matchLabels: { app } },
    policyTypes: ["Ingress"],
    ingress: [{ from: [{ namespaceSelector: {} }] }],
  };
  return { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata: { name: app, namespace: space }, spec };
}

export class Fleet {
  readonly caller: SampleCluster;
  readonly targets: SampleCluster[];
  private readonly models: Record<"meshed" | "plain", Manifest>;

  constructor(
    readonly shape: Shape,
    roots?: string,
  ) {
    const sample = (name: string, node: string, pods: string): SampleCluster =>
      new SampleCluster({ name, nodes: [node], pods, roots });
    const modelled = sample("model", "192.168.0.1", "10.42")
      .add(deployment("default", "meshed", APP), deployment("default", "plain", APP, { meshed: false }))
      .settle();
    this.models = { meshed: modelled.find("Pod", "meshed"), plain: modelled.find("Pod", "plain") };
    this.caller = sample(CALLER, "192.168.0.1", "10.42");
    this.targets = count(shape.targets).map((target) =>
      sample(targetName(target), nodeOf(target), "10.44").withGateway("LoadBalancer", gatewayOf(target)).settle(),
    );
    for (const link of count(shape.links)) this.addLink(`link-${link}`, link % shape.targets);
    this.caller.settle();
    for (const cluster of this.clusters) this.labelExtension(cluster);
    for (const team of count(Math.ceil(shape.mirrors / MIRRORS_PER_NAMESPACE))) this.addTeam(team);
    for (const index of count(shape.mirrors)) this.addMirror(index);
  }

  get clusters(): SampleCluster[] {
    return [this.caller, ...this.targets];
  }

  /** Pods of the calling cluster, half of them meshed, in namespaces that have no mirror. */
  unrelated(pods: number): Manifest[] {
    const workloadOf = (index: number): number => Math.floor(index / PODS_PER_UNRELATED_WORKLOAD);
    const spaceOf = (index: number): string => `batch-${workloadOf(index) % 100}`;
    return [
      ...[...new Set(count(pods).map(spaceOf))].map(namespace),
      ...count(pods).map((index) =>
        podLike(workloadOf(index) % 2 === 0 ? this.models.meshed : this.models.plain, {
          namespace: spaceOf(index),
          app: `job-${workloadOf(index)}`,
          replica: index % PODS_PER_UNRELATED_WORKLOAD,
          ip: address("10.45", index),
          nodeName: `${CALLER}-node-1`,
        }),
      ),
    ];
  }

  private addLink(name: string, target: number): void {
    const apiServer = `https://${nodeOf(target)}:6443`;
    const way = { address: gatewayOf(target), port: 4143, probePort: 4191, apiServer };
    const { spec = {} } = this.caller.linkTo(new SampleCluster({ name, nodes: [] }), way).find("Link", name);
    spec.selector = { matchLabels: { "mirror.linkerd.io/exported": "true", "example.com/link": name } };
  }

  /** `linkerd multicluster check` stops at once without this. */
  private labelExtension(cluster: SampleCluster): void {
    cluster.find("Namespace", MULTICLUSTER).metadata.labels = { "linkerd.io/extension": "multicluster" };
  }

  private addTeam(team: number): void {
    const space = `team-${team}`;
    for (const cluster of this.clusters) {
      const [app, replicas, range] =
        cluster === this.caller ? ["web", CALLERS_PER_NAMESPACE, "10.42"] : ["backend", 1, "10.44"];
      const workload = deployment(space, app, APP);
      const pods = count(replicas).map((replica) => {
        const [ip, nodeName] = [address(range, team * replicas + replica), `${cluster.name}-node-1`];
        return podLike(this.models.meshed, { namespace: space, app, replica, ip, nodeName });
      });
      cluster.objects.push(namespace(space), { ...workload, spec: { ...workload.spec, replicas } }, ...pods);
      cluster.objects.push(ingressPolicy(space, app));
    }
  }

  private addMirror(index: number): void {
    const { namespace: space, service: exported, name, link, target } = placeOf(this.shape, index);
    const clusterIP = address("10.43", index);
    const remote = service(
      space,
      exported,
      { clusterIP, selector: { app: "backend" }, ports: PORTS },
      { labels: { "mirror.linkerd.io/exported": "true", "example.com/link": link } },
    );
    const backend = address("10.44", Math.floor(index / MIRRORS_PER_NAMESPACE));
    this.targets[target]?.objects.push(remote, endpointsOf(remote, backend, 8080));

    const annotations = { [REMOTE_NAME]: `${exported}.${space}.svc.cluster.local` };
    const labels = { "mirror.linkerd.io/cluster-name": link, "mirror.linkerd.io/mirrored-service": "true" };
    const mirror = service(space, name, { clusterIP, ports: PORTS }, { labels, annotations });
    const identified = { ...annotations, [REMOTE_GATEWAY_IDENTITY]: GATEWAY_IDENTITY };
    this.caller.objects.push(mirror, endpointsOf(mirror, gatewayOf(target), 4143, identified));
  }
}
