import { isReady } from "../cluster/pods";
import { withoutController } from "./controller";
import { notRunning } from "./not-running";
import type { LinkRule } from "./rule";

export const controllerFailing: LinkRule = {
  scope: "link",
  code: "controller-failing",
  title: "Controller is down",
  reads: { source: ["Pod", "Service"] },
  check: (path) => {
    const { source, link, controller } = path;
    const { workload } = controller;
    const [deployment] = controller.deployments;
    const isKnown =
      controller.pods.length > 0 ||
      deployment?.spec.replicas === 0 ||
      source.provesAbsence("Pod", link.metadata.namespace);
    if (!workload || !isKnown || controller.pods.some(isReady)) return [];
    return [
      {
        subject: path.id,
        summary: `the controller of the Link ${link.metadata.name} has no ready pod`,
        ...withoutController(path),
        ...notRunning(source, controller.pods, deployment, workload),
      },
    ];
  },
};
