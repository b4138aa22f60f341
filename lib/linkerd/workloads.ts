// The workloads that tunnels and relays run in: known by their pods, or by a Deployment where no pod was read.
import { isLive, isReady, podsRunning, workloadOf } from "../cluster/pods";
import { selects } from "../cluster/selectors";
import { objectSearch, type ClusterView } from "../cluster/view";
import { groupBy, sortBy, type NonEmpty } from "../collections";
import { isHiddenFromInjector } from "./injector";
import { isMeshed } from "./proxy";
import { INJECT, PROXY_CONTAINER } from "../model/linkerd-keys";
import { refOf, subjectKey, type Deployment, type ObjectRef, type Pod, type Service } from "../model/objects";
import type { Container, PodSpec } from "../model/pod-spec";

export interface Workload {
  cluster: ClusterView;
  workload: ObjectRef;
  /** Empty for a workload that is scaled to zero, or when pods were not read. */
  pods: Pod[];
  labels: Record<string, string> | undefined;
  spec: PodSpec;
}

type Template = Pick<Deployment["spec"]["template"], "metadata" | "spec">;

/** In a rollout the pods differ. The newest ready one is the setup that carries traffic from now on. */
function representative(pods: NonEmpty<Pod>): Pod {
  const byAge = sortBy(pods, ({ metadata }) => metadata.creationTimestamp ?? "");
  return byAge.findLast(isReady) ?? byAge.at(-1) ?? pods[0];
}

export function workloadsAmong(
  cluster: ClusterView,
  pods: readonly Pod[],
  deployments: readonly Deployment[],
): Workload[] {
  const running = groupBy(pods.filter(isLive), (pod) => subjectKey(workloadOf(pod)));
  const fromPods = [...running.values()].map((own): Workload => {
    const pod = representative(own);
    return { cluster, workload: workloadOf(pod), pods: own, labels: pod.metadata.labels, spec: pod.spec };
  });
  const fromTemplates = deployments
    .filter((deployment) => !running.has(subjectKey(refOf(deployment))))
    .map((deployment): Workload => {
      const { metadata, spec } = deployment.spec.template;
      return { cluster, workload: refOf(deployment), pods: [], labels: metadata.labels, spec };
    });
  return [...fromPods, ...fromTemplates];
}

export function workloadsWhere(
  cluster: ClusterView,
  fits: (template: Template) => boolean,
  namespace?: string,
): Workload[] {
  const [pods, deployments] =
    namespace === undefined
      ? [cluster.all("Pod"), cluster.all("Deployment")]
      : [cluster.inNamespace("Pod", namespace), cluster.inNamespace("Deployment", namespace)];
  return workloadsAmong(
    cluster,
    pods.filter(fits),
    deployments.filter(({ spec }) => fits(spec.template)),
  );
}

/** Makes a search for the workloads that have some container. */
export function workloadsRunning(fits: (container: Container) => unknown): (cluster: ClusterView) => Workload[] {
  const podsIn = podsRunning(fits);
  const deploymentsIn = objectSearch("Deployment", (all) =>
    all.filter(({ spec }) => spec.template.spec.containers.some(fits)),
  );
  return (cluster) => workloadsAmong(cluster, podsIn(cluster), deploymentsIn(cluster));
}

/** Of several, one that is up. */
export function workloadBehind(cluster: ClusterView, { metadata, spec }: Service): Workload | undefined {
  const all = workloadsWhere(cluster, (one) => selects(spec.selector, one.metadata.labels), metadata.namespace);
  return all.find((one) => !isDown(one)) ?? all[0];
}

export function isBehind({ workload, labels }: Workload, { metadata, spec }: Service): boolean {
  return workload.namespace === metadata.namespace && selects(spec.selector, labels);
}

export function deploymentOf({ cluster, workload: { kind, namespace, name } }: Workload): Deployment | undefined {
  return kind === "Deployment" ? cluster.get(kind, namespace, name) : undefined;
}

/** A container's place in the workload's template, which has no injected sidecar. */
export function templateIndexOf(host: Workload, containerName: string): number {
  const templated =
    deploymentOf(host)?.spec.template.spec.containers ??
    host.spec.containers.filter(({ name }) => name !== PROXY_CONTAINER);
  return Math.max(
    0,
    templated.findIndex(({ name }) => name === containerName),
  );
}

/** Whether a workload is known to have no ready pod. */
export function isDown(host: Workload): boolean {
  const { cluster, pods } = host;
  if (cluster.isRendered) return false;
  if (pods.length > 0) return !pods.some(isReady);
  return deploymentOf(host)?.spec.replicas === 0 || cluster.provesAbsenceAnywhere("Pod");
}

/** The pods that have a sidecar. In rendered manifests, the pod that the template would make stands for them. */
export function podsWithSidecar(host: Workload): Pod[] {
  const { cluster, workload, pods } = host;
  const template = cluster.isRendered ? deploymentOf(host)?.spec.template : undefined;
  if (!template) return pods.filter(isMeshed);
  const pod: Pod = {
    kind: "Pod",
    metadata: {
      ...template.metadata,
      name: workload.name,
      namespace: workload.namespace,
      creationTimestamp: undefined,
      deletionTimestamp: undefined,
      ownerReferences: [workload],
    },
    spec: template.spec,
    status: { phase: undefined, podIP: undefined, podIPs: [], conditions: [], containerStatuses: [] },
  };
  const inject =
    template.metadata.annotations?.[INJECT] ??
    cluster.get("Namespace", "", workload.namespace)?.metadata.annotations?.[INJECT];
  const isInjected =
    ["enabled", "ingress"].includes(inject ?? "") &&
    !template.spec.hostNetwork &&
    !isHiddenFromInjector(cluster, workload.namespace);
  return isMeshed(pod) || isInjected ? [pod] : [];
}

/** The object in which a workload's containers were read: its Deployment, or else one of its pods. */
export function specHolder(host: Workload): ObjectRef {
  const [pod] = host.pods;
  return pod && !deploymentOf(host) ? refOf(pod) : host.workload;
}
