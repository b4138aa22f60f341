// What the rules about a workload with no ready pod share.
import { isReady, podTrouble, troubledContainer, workloadOf } from "../../cluster/pods";
import { selects } from "../../cluster/selectors";
import type { ClusterView } from "../../cluster/view";
import { labelList, lastingLabels } from "../../fixes/naming";
import { setSelector } from "../../fixes/service-ports";
import { describe, fix, inquiry, logs, mergePatch } from "../../fixes/steps";
import { ownerNotes } from "../../fixes/ownership";
import { workloadsWhere, type Workload } from "../../linkerd/workloads";
import { refOf, type Deployment, type ObjectRef, type Pod, type Service } from "../../model/objects";
import type { Evidence, Fix } from "../../model/report";
import { absent, evidence } from "./evidence";
import { asCode } from "../../text";

const MOST_PODS = 3;

export function deploymentBehind(cluster: ClusterView, { metadata, spec }: Service): Deployment | undefined {
  return cluster
    .inNamespace("Deployment", metadata.namespace)
    .find((one) => selects(spec.selector, one.spec.template.metadata.labels));
}

function scaleUp(cluster: ClusterView, deployment: Deployment): Fix {
  const { name } = deployment.metadata;
  return fix(
    `Scale up ${asCode(name)}`,
    `Starts ${asCode(name)}, which someone may have stopped on purpose.`,
    [
      {
        steps: [
          mergePatch(cluster, `Scale ${asCode(name)} from zero to one pod.`, deployment, { spec: { replicas: 1 } }),
        ],
        undo: [mergePatch(cluster, `Scale ${asCode(name)} back to zero.`, deployment, { spec: { replicas: 0 } })],
        notes: ownerNotes(cluster, refOf(deployment), "raise the number of replicas"),
      },
    ],
    ["One replica is enough."],
  );
}

function noPodEvidence(cluster: ClusterView, deployment: Deployment | undefined, fallback: ObjectRef): Evidence {
  const { kind, namespace, name } = fallback;
  const service = kind === "Service" ? cluster.get(kind, namespace, name) : undefined;
  const [field, value] = deployment
    ? ["spec.replicas", deployment.spec.replicas?.toString()]
    : ["spec.selector", labelList(service?.spec.selector)];
  const observed = value ? `${value}, but no pod was found` : absent("no pod was found");
  return evidence(cluster, deployment ?? fallback, field, observed, "a ready pod");
}

/** The part of a pod's status that says why it is not ready. */
function unreadyField(pod: Pod): string | undefined {
  const { conditions, containerStatuses, phase } = pod.status;
  const container = troubledContainer(pod);
  if (container?.reason) {
    const isInit = !containerStatuses.some(({ name }) => name === container.name);
    return `status.${isInit ? "initContainerStatuses" : "containerStatuses"}[${container.name}]`;
  }
  if (phase && phase !== "Running") return "status.phase";
  return conditions.some(({ type }) => type === "Ready") ? "status.conditions[Ready]" : undefined;
}

function unreadyEvidence(cluster: ClusterView, pod: Pod): Evidence {
  const field = unreadyField(pod);
  return evidence(cluster, pod, field ?? "status.conditions[Ready]", field && podTrouble(pod), "Ready");
}

/** Evidence and a fix for something that should have a ready pod. `fallback` is looked at when there is no pod. */
export function notRunning(
  cluster: ClusterView,
  pods: Pod[],
  deployment: Deployment | undefined,
  fallback: ObjectRef,
): { evidence: Evidence[]; fixes: Fix[] } {
  // An Argo Rollout keeps the Deployment that holds its template at zero.
  if (deployment?.spec.replicas === 0 && pods.every((pod) => workloadOf(pod).kind === "Deployment")) {
    return {
      evidence: [evidence(cluster, deployment, "spec.replicas", 0, "at least 1")],
      fixes: [scaleUp(cluster, deployment)],
    };
  }
  const [pod] = pods;
  if (!pod) {
    const subject = deployment ? refOf(deployment) : fallback;
    return {
      evidence: [noPodEvidence(cluster, deployment, fallback)],
      fixes: [
        inquiry("Find out why there is no pod", [
          describe(cluster, "Check the selector, conditions and Events.", subject),
        ]),
      ],
    };
  }
  return {
    evidence: pods.slice(0, MOST_PODS).map((one) => unreadyEvidence(cluster, one)),
    fixes: [
      inquiry(`Find out why ${asCode(workloadOf(pod).name)} is not ready`, [
        describe(cluster, "Check the pod's state and Events.", pod),
        logs(cluster, "Read the end of the pod's log.", pod, troubledContainer(pod)?.name),
      ]),
    ],
  };
}

/** As `notRunning`, for what a Service should lead to. A Service that selects nothing may be meant for the workload of the same name. */
export function notServing(
  cluster: ClusterView,
  service: Service,
  pods: Pod[],
): { evidence: Evidence[]; fixes: Fix[] } {
  const { namespace, name } = service.metadata;
  const deployment = deploymentBehind(cluster, service);
  const [sameName] =
    pods.length === 0 && !deployment && service.spec.selector
      ? workloadsWhere(cluster, () => true, namespace).filter(({ workload }) => workload.name === name)
      : [];
  if (!sameName?.pods.some(isReady)) return notRunning(cluster, pods, deployment, refOf(service));
  return selectsNothing(service, sameName);
}

/** Evidence and a fix for a Service whose selector misses the workload that it is meant for. */
export function selectsNothing(service: Service, meant: Workload): { evidence: Evidence[]; fixes: Fix[] } {
  const { cluster, workload, labels } = meant;
  const selector = lastingLabels({ metadata: { labels } });
  return {
    evidence: [evidence(cluster, service, "spec.selector", labelList(service.spec.selector), labelList(selector))],
    fixes: [
      fix(
        `Fix the selector of ${asCode(service.metadata.name)}`,
        "None. The Service selects no pod now.",
        [setSelector({ cluster, service }, selector)],
        [`The Service should select the pods of ${asCode(workload.name)}.`],
      ),
    ],
  };
}
