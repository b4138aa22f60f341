import type { ClusterView } from "../cluster/view";
import { controlPlaneNamespace } from "../linkerd/mesh";
import { CONTROL_PLANE_COMPONENT } from "../model/linkerd-keys";
import type { Deployment } from "../model/objects";
import type { Step } from "../model/report";
import { kubectlOn, step } from "./steps";
import { asCode } from "../text";

const SETTLE_SECONDS = 10;

export function isInjector({ metadata }: Deployment): boolean {
  return metadata.labels?.[CONTROL_PLANE_COMPONENT] === "proxy-injector";
}

/** An injector is ready a moment before its Service leads to it, and a pod that is made in between gets no proxy at all. */
export function awaitControlPlane(cluster: ClusterView, deployment: Deployment): Step {
  const { name } = deployment.metadata;
  const rollout = kubectlOn(deployment, ["rollout", "status"], "--timeout=180s");
  return isInjector(deployment)
    ? step(
        cluster,
        `Wait until ${asCode(name)} is ready and its Service has endpoints. A pod created before then gets no proxy.`,
        [rollout, ` && sleep ${SETTLE_SECONDS}`],
      )
    : step(cluster, `Wait for ${asCode(name)}.`, [rollout]);
}

/** For a control plane whose Deployments were not read. */
export function restartControlPlane(cluster: ClusterView): Step {
  return step(
    cluster,
    "Restart the control plane. Wait until `linkerd check` passes before the next step. A pod created before then may get no proxy.",
    [["kubectl", "-n", controlPlaneNamespace(cluster), "rollout", "restart", "deployment"]],
  );
}
