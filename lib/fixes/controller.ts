import { rollsPods } from "../cluster/pods";
import type { Step } from "../model/report";
import type { LinkPath, MirrorPath } from "../trace/types";
import { describe, logs, remove, restart, type Edit } from "./steps";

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
