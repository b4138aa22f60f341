// What leads to a mirror, and what Linkerd's own status and metrics say of it, in sentences for any screen.
import { present } from "../collections";
import { percent } from "../text";
import type { LinkReport, MirrorReport } from "../model/report";

export interface Remark {
  text: string;
  disagrees: boolean;
}

function entranceText({ kind, name, service, share, inEffect }: MirrorReport["reachedThrough"][number]): string {
  if (!service || share === null) return `The ${kind} ${name} routes to it.`;
  const calls = `the calls to ${service.namespace}/${service.name}`;
  if (inEffect === false) return `The ${kind} ${name} is not in effect, and sends it none of ${calls}.`;
  return inEffect
    ? `The ${kind} ${name} sends it ${percent(share)} of ${calls}.`
    : `The ${kind} ${name} asks for ${percent(share)} of ${calls}. Whether it is in effect is not known.`;
}

/** Whether the errors of a mirror's calls are all the application's own. */
export function hasOnlyApplicationErrors({ calls }: Pick<MirrorReport, "calls">): boolean {
  return !!calls?.applicationErrorRatio && !calls.failedRatio && !calls.unclearRatio;
}

export function trafficText(
  { requestsPerSecond, errorRatio }: NonNullable<MirrorReport["traffic"]>,
  areApplicationErrors = false,
): string {
  const rate = `${Number(requestsPerSecond.toPrecision(3))} requests/s`;
  return errorRatio === null
    ? rate
    : `${rate}, ${percent(errorRatio)} ${areApplicationErrors ? "application errors" : "failing"}`;
}

export function remarksOn(
  link: LinkReport | undefined,
  { mode, linkerd: condition, traffic, calls, reachedThrough }: MirrorReport,
): Remark[] {
  const belief = mode === "remote-discovery" ? null : link?.linkerd;
  const remark = (disagreement: string | null, plain: string): Remark => ({
    text: disagreement ?? plain,
    disagrees: disagreement !== null,
  });
  const window = calls && calls.seconds !== 60 ? `${calls.seconds} s` : "minute";
  const latency = belief?.latencyMs === null ? "" : `; its last probe took ${String(belief?.latencyMs)} ms`;
  return [
    ...reachedThrough.map((entrance) => remark(null, entranceText(entrance))),
    belief &&
      remark(belief.disagreement, `Linkerd reports the gateway as ${belief.alive ? "alive" : "dead"}${latency}.`),
    condition && remark(condition.disagreement, `The Link's status says ${condition.reason}.`),
    traffic &&
      remark(null, `Real traffic in the last ${window}: ${trafficText(traffic, hasOnlyApplicationErrors({ calls }))}.`),
  ].filter(present);
}
