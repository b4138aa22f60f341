// Changes to the clusters, made while something else is measured.
import { CALLER, placeOf } from "./fleet";
import type { Stage } from "./stage";

export const CHANGES_PER_SECOND = 100;
const MOST_IN_FLIGHT = 50;

/**
 * Relabels the mirrors' callers in turn, which is a change that mirrorpath keeps and that its rules read.
 * Also gives the rate that the API server took.
 */
export async function underChurn<Result>(
  { fleet, apis: [api] }: Stage,
  work: () => Promise<Result>,
): Promise<[Result, number]> {
  const pods = fleet.caller.objects.filter(({ kind, metadata }) => kind === "Pod" && metadata.labels?.app === "web");
  // Tracking who owns each field would take the API server a whole core at this rate.
  for (const pod of pods) await api.patch(pod, { metadata: { managedFields: [{}] } });
  const inFlight = new Set<Promise<unknown>>();
  const startedAt = Date.now();
  let [sent, done] = [0, 0];
  const timer = setInterval(() => {
    while (sent < ((Date.now() - startedAt) / 1000) * CHANGES_PER_SECOND && inFlight.size < MOST_IN_FLIGHT) {
      const labels = { revision: `${startedAt}-${sent}` };
      const change = api
        .patch(pods[sent++ % pods.length], { metadata: { labels } })
        .then(
          () => done++,
          // A change that fails lowers the rate that is reported.
          () => undefined,
        )
        .finally(() => inFlight.delete(change));
      inFlight.add(change);
    }
  }, 20);
  try {
    return [await work(), Math.round((done * 1000) / (Date.now() - startedAt))];
  } finally {
    clearInterval(timer);
    await Promise.all(inFlight);
  }
}

export function pageOf({ fleet }: Stage, mirror: number): string {
  const { namespace, name } = placeOf(fleet.shape, mirror);
  return `/mirrors/${CALLER}/${namespace}/${name}`;
}

/** Breaks a mirror by taking the ready pods from its export's Endpoints, or fixes it. */
export async function setBackend({ fleet, apis }: Stage, mirror: number, isReady: boolean): Promise<void> {
  const { namespace, service, target } = placeOf(fleet.shape, mirror);
  const endpoints = fleet.targets[target]?.objects.find(
    ({ kind, metadata }) => kind === "Endpoints" && metadata.namespace === namespace && metadata.name === service,
  );
  if (!endpoints) throw new Error(`The fleet has no mirror number ${mirror}.`);
  await apis[target + 1]?.patch(endpoints, { subsets: isReady ? endpoints.subsets : null });
}
