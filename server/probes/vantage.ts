// Chooses where each probe runs: in this process, or in a prober that the user has installed.
import { setTimeout as sleep } from "node:timers/promises";
import { isLive, isReady } from "@/lib/cluster/pods";
import { selects } from "@/lib/cluster/selectors";
import { ClusterView } from "@/lib/cluster/view";
import type { PlannedProbe } from "@/lib/evidence/plan";
import { isMeshed } from "@/lib/linkerd/proxy";
import type { Pod } from "@/lib/model/objects";
import { observationSchema, withHttpStatus, type Observation, type ProbeOrigin } from "@/lib/model/probe";
import type { ClusterSnapshot } from "@/lib/model/snapshot";
import { errorMessage } from "../input-error";
import { PodReplyError, type Source } from "../source";
import { originIn, type Machine } from "./origin";
import { AT_SECOND_ATTEMPT, LONGEST_PROBE_MS, notDialled, probe, SILENT_PROBE_MS } from "./probe";
import { BUSY_STATUS, PROBE_ROUTE, PROBER_LABELS, PROBER_PORT } from "./prober-protocol";

const BUSY_PAUSE_MS = 250;

export type ProbeMode = "auto" | "direct" | "pod" | "off";

export interface VantageOptions {
  probes: ProbeMode;
  proberNamespace: string;
}

export interface Vantage {
  origin: ProbeOrigin;
  /** With `isHurried`, a prober gets little more time than a silent address takes. */
  run: (planned: PlannedProbe, isHurried: boolean) => Promise<Observation>;
}

function nowhere(label: string, why: string): Vantage {
  return { origin: { inside: false, label }, run: () => Promise.resolve(notDialled(why)) };
}

function here(origin: ProbeOrigin): Vantage {
  return { origin, run: ({ target, roots }) => probe(target, { roots, isInside: origin.inside }) };
}

/** Several dashboards can share a prober, and one that is busy has a place again as soon as any probe ends. */
async function askProber(source: Source, cluster: string, pod: Pod, body: object, timeoutMs: number): Promise<string> {
  const giveUpAt = performance.now() + timeoutMs;
  for (;;) {
    try {
      return await source.callPod(cluster, pod, { port: PROBER_PORT, path: PROBE_ROUTE, body, timeoutMs });
    } catch (error) {
      if (!(error instanceof PodReplyError && error.status === BUSY_STATUS) || performance.now() >= giveUpAt)
        throw error;
      await sleep(BUSY_PAUSE_MS);
    }
  }
}

/** A prober may be older than this program. That of version 0.1 has no `retried` or `skipped`, and says so only in `detail`. */
function observationIn(reply: string): Observation {
  const observation = withHttpStatus(observationSchema.parse(JSON.parse(reply)));
  if (observation.detail.startsWith("not dialled: ")) return { ...observation, skipped: true };
  return observation.detail.endsWith(AT_SECOND_ATTEMPT) ? { ...observation, retried: true } : observation;
}

/** A prober that cannot be asked says nothing about the path. */
function inProber(source: Source, cluster: string, pod: Pod): Vantage {
  return {
    origin: { inside: true, label: `the ${isMeshed(pod) ? "meshed " : ""}prober in ${cluster}` },
    run: async ({ target }, isHurried) => {
      try {
        const timeoutMs = isHurried ? SILENT_PROBE_MS + 750 : LONGEST_PROBE_MS + 5000;
        return observationIn(await askProber(source, cluster, pod, target, timeoutMs));
      } catch (error) {
        return notDialled(`the call to the prober failed: ${errorMessage(error).slice(0, 300)}`);
      }
    },
  };
}

/** Anyone can label a pod, so only one namespace is trusted to hold probers. */
export function probersIn(cluster: ClusterSnapshot, namespace: string): Pod[] {
  return ClusterView.of(cluster)
    .inNamespace("Pod", namespace)
    .filter((pod) => isLive(pod) && selects(PROBER_LABELS, pod.metadata.labels));
}

/** Gives the vantage point for each probe that is dialled from a cluster, or none if the probe is to be left out. */
export function vantagesIn(
  cluster: ClusterSnapshot,
  isCaller: boolean,
  machine: Machine,
  source: Source,
  { probes: mode, proberNamespace }: VantageOptions,
): (planned: PlannedProbe) => Vantage | undefined {
  const probers = probersIn(cluster, proberNamespace);
  const local = originIn(cluster, machine, mode === "direct" && isCaller);

  return ({ target, fromOutside }) => {
    const wantsMesh = target.type === "request";
    if (local.inside && mode !== "pod" && !wantsMesh) return here(local);
    const fitting = probers.filter((pod) => isMeshed(pod) === wantsMesh);
    const ready = fitting.find(isReady);
    if (ready) return inProber(source, cluster.name, ready);
    if (fromOutside === "omit") return undefined;
    if (wantsMesh || mode === "pod" || fitting.length > 0) {
      const kind = wantsMesh ? "meshed" : "unmeshed";
      return nowhere(
        "nowhere",
        `${cluster.name} has no ready ${kind} prober in the namespace ${proberNamespace}; see mirrorpath prober manifest --help`,
      );
    }
    return fromOutside === "dial"
      ? here(local)
      : nowhere(local.label, "the address is reachable only inside the clusters");
  };
}
