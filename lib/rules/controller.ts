// What the rules about a Link's controller share.
import { linkSelects } from "../cluster/selectors";
import { logs } from "../fixes/steps";
import { MIRRORED_SERVICE } from "../linkerd/keys";
import type { Service } from "../model/objects";
import type { Step } from "../report/schema";
import type { LinkPath } from "../trace/types";
import { onLane, type Fault } from "./rule";

export function controllerLogs(path: LinkPath, text: string): Step | undefined {
  const { workload } = path.controller;
  return workload && logs(path.source, text, workload);
}

/** The target's Services that should each have a mirror. */
export function exportsOf({ link: { spec }, target }: LinkPath): Service[] {
  return (target?.all("Service") ?? []).filter(
    ({ metadata: { labels } }) =>
      labels?.[MIRRORED_SERVICE] === undefined &&
      (linkSelects(spec.selector, labels) || linkSelects(spec.remoteDiscoverySelector, labels)),
  );
}

/** Without a controller, existing mirrors keep working. It is an error only when the Link mirrors nothing that it should. */
export function withoutController(path: LinkPath): Pick<Fault, "effect" | "places" | "explanation"> {
  const mirrorsNothing = path.mirrors.length === 0 && exportsOf(path).length > 0;
  return {
    effect: "breaks",
    places: [...(mirrorsNothing ? [onLane(path, "traffic", "mirror")] : []), onLane(path, "api", "service")],
    explanation: mirrorsNothing
      ? "The target exports Services, and none of them is mirrored."
      : "Existing mirrors can still carry traffic, but they are frozen: no change in the target or the Link reaches them.",
  };
}
