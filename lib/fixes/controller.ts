import { rollsPods } from "../cluster/pods";
import { present } from "../collections";
import { linkPort, usesGateway } from "../linkerd/link";
import { meshOf } from "../linkerd/mesh";
import { hasChange, LINK_V1ALPHA3 } from "../linkerd/version";
import { CLUSTER_NAME } from "../model/linkerd-keys";
import type { Fix, Step } from "../model/report";
import { listed } from "../text";
import type { LinkPath, MirrorPath } from "../trace/types";
import { describe, fix, logs, remove, restart, step, type Edit } from "./steps";

export const CONTROLLER_RESTART_DISTURBS = "The controller restarts, and mirrors are not updated for a few seconds.";

/** `why` ends the sentence "Restart the controller". With no controller to restart, the step only says so. */
export function restartController({ source, link, controller: { workload } }: LinkPath, why: string): Partial<Edit> {
  return {
    steps: [
      workload && rollsPods(workload)
        ? restart(source, `Restart the controller${why}.`, workload)
        : describe(source, "No controller that kubectl can restart was found for this Link. Start one anew.", link),
    ],
  };
}

export function controllerLogs({ source, link, controller: { workload } }: LinkPath, text: string): Step {
  return workload ? logs(source, text, workload) : describe(source, "No controller was found for this Link.", link);
}

/** Nothing is deleted unless a controller is there to make it again. */
export function remakeMirrors(path: LinkPath, mirrors: MirrorPath[]): Partial<Edit>[] {
  const { source, link, controller } = path;
  if (!controller.workload || !rollsPods(controller.workload)) {
    const advice = "No controller was found for this Link. Once one runs, delete the mirrors that fail and restart it.";
    return [{ steps: [describe(source, advice, link)] }];
  }
  return [
    { steps: mirrors.map(({ service }) => remove(source, `Delete the mirror ${service.metadata.name}.`, service)) },
    restartController(path, ", which makes its mirrors again"),
  ];
}

/** The chart labels all that belongs to one controller, so nothing else of the extension is applied. */
export function addController({ source, link }: LinkPath): Fix | undefined {
  const mesh = meshOf(source);
  const { namespace, name } = link.metadata;
  if (!mesh || !hasChange(mesh.version, LINK_V1ALPHA3) || namespace !== "linkerd-multicluster") return undefined;
  const port = linkPort(link, "probe");
  const values = [
    `link.ref.name=${name}`,
    !usesGateway(link) && "gateway.enabled=false",
    port !== undefined && `gateway.probe.port=${port}`,
  ].filter(present);
  const through = (text: string, verb: string): Step =>
    step(source, text, [
      [
        "linkerd",
        "-L",
        mesh.namespace,
        "multicluster",
        "install",
        ...values.flatMap((value) => ["--set", `controllers[0].${value}`]),
      ],
      " | ",
      ["kubectl", verb, "-f", "-", "-l", `${CLUSTER_NAME}=${name}`],
    ]);
  return fix("Add a controller for the Link", "It starts to mirror what the Link selects.", [
    {
      steps: [through(`Apply the controller's own objects. Use CLI ${mesh.version ?? ""}.`, "apply")],
      undo: [through("Delete them again.", "delete")],
      notes: [
        `To keep it through upgrades, add an entry with ${listed(values)} to the multicluster chart's controllers list.`,
      ],
    },
  ]);
}
