// What leads to a mirror, and what Linkerd's own status and metrics say of it, in sentences for any screen.
import { present } from "../collections";
import { asCode, percent } from "../text";
import type { LinkReport, MirrorReport } from "../model/report";

function entranceText({ kind, name, service, share, inEffect }: MirrorReport["reachedThrough"][number]): string {
  const entrance = `The ${kind} ${asCode(name)}`;
  if (!service || share === null) return `${entrance} routes to this mirror.`;
  const calls = `the calls to ${asCode(`${service.namespace}/${service.name}`)}`;
  if (inEffect === false) return `${entrance} is not in effect. This mirror gets none of ${calls}.`;
  return inEffect
    ? `${entrance} sends this mirror ${percent(share)} of ${calls}.`
    : `${entrance} would send this mirror ${percent(share)} of ${calls}. Whether proxies follow it is unknown.`;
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
): string[] {
  const belief = mode === "remote-discovery" ? null : link?.linkerd;
  const window = calls && calls.seconds !== 60 ? `${calls.seconds} s` : "minute";
  const latency = belief?.latencyMs === null ? "" : ` Its last probe took ${String(belief?.latencyMs)} ms.`;
  return [
    ...reachedThrough.map(entranceText),
    belief && (belief.disagreement ?? `Linkerd reports the gateway as ${belief.alive ? "alive" : "dead"}.${latency}`),
    condition && (condition.disagreement ?? `The Link's status says ${asCode(condition.reason)}.`),
    traffic && `Real traffic in the last ${window}: ${trafficText(traffic, hasOnlyApplicationErrors({ calls }))}.`,
  ].filter(present);
}
