// Whether a split gets its calls round a failed part.
import { present, sumOf } from "../collections";
import { hasChange, PROBE_DRIVES_READINESS } from "../linkerd/version";
import { controllerVersion } from "../linkerd/link";
import { asCode, listedAsCode, percent } from "../text";
import { isFailoverRunning, isForFailover } from "../trace/failover";
import { usesGatewayPath } from "../trace/paths";
import { calledPorts, type Split, type SplitBackend } from "../trace/splits";
import { isInEffect } from "../trace/splits-in-effect";
import type { Fate, Fates } from "./outage-fates";

/** From the worst. `standby` loses no call, only what it would fail over to. */
export const OUTCOMES = ["lost", "partial", "unknown", "standby", "covered"] as const;

export interface Consequence {
  outcome: (typeof OUTCOMES)[number];
  reason: string;
}

type Judged = SplitBackend & Fate;

function namesOf(backends: Judged[]): string {
  return listedAsCode(backends.map(({ name }) => name));
}

/** The operator looks only at Endpoints. A mirror's become unready when Linkerd's probe, having passed, then fails. */
function whyUnnoticed({ service, name }: Judged, fates: Fates): Consequence | undefined {
  const mirror = fates.mirrorAt(service);
  const link = mirror?.link;
  const blind = (why: string): Consequence => ({
    outcome: "lost",
    reason: `\`linkerd-failover\` would not notice: ${why}.`,
  });
  if (!link || !usesGatewayPath(mirror)) return blind(`${asCode(name)} has no Endpoints to watch`);
  const { probe } = link.routes;
  if (!fates.part.holdsPodsOf(link) && !probe.every((route) => fates.part.carries(link, route)))
    return blind("Linkerd's probe takes another way");
  const follows = hasChange(controllerVersion(link.controller), PROBE_DRIVES_READINESS);
  if (follows === false) return blind("this controller leaves mirrors ready when its probe fails");
  const own = fates.report.links.find(({ id }) => id === link.id);
  if (own?.linkerd?.alive === false || own?.lanes.probe?.status === "failing")
    return blind("Linkerd's probe is failing already");
  // Our own probe can pass where the controller's never has.
  if (follows && own?.linkerd?.alive && mirror.mode === "gateway") return undefined;
  return { outcome: "unknown", reason: "Failover depends on Linkerd's own probe, which is not known to pass." };
}

function byFailover(split: Split, lost: Judged[], others: Judged[], fates: Fates): Consequence | undefined {
  const isRunning = isForFailover(split) && isFailoverRunning(split);
  if (isRunning === false) return undefined;
  // The operator gives no weight to a backend without ready Endpoints, and a flat mirror has none.
  const takers = others.filter(({ state, service }) => {
    const mirror = fates.mirrorAt(service);
    return state !== "empty" && (!mirror || usesGatewayPath(mirror));
  });
  const [unnoticed] = lost.map((one) => whyUnnoticed(one, fates)).filter(present);
  if (takers.length === 0) return undefined;
  if (unnoticed?.outcome === "lost") return { ...byWeight(split, lost, others), reason: unnoticed.reason };
  const doubt = takers.find(({ state }) => state !== "sound");
  if (doubt)
    return { outcome: takers.every(({ state }) => state === "faulty") ? "lost" : "unknown", reason: doubt.why };
  if (!isRunning)
    return { outcome: "unknown", reason: "`linkerd-failover` or `linkerd-smi` is not known to be running." };
  return (
    unnoticed ?? {
      outcome: "covered",
      reason: `\`linkerd-failover\` moves the calls to ${namesOf(takers)}. They fail until Linkerd's probe notices.`,
    }
  );
}

/** A busy proxy skips a dead backend after 3 s, and tries it again after a pause. That is no failover. */
function byWeight(split: Split, lost: Judged[], others: Judged[]): Consequence {
  const left = others.filter(({ share }) => share > 0);
  const stuck = isForFailover(split) ? "`linkerd-failover` does not move them." : "Weights do not fail over.";
  if (left.some(({ state }) => state === "sound" || state === "unproven")) {
    const weighted = lost.filter(({ share }) => share > 0);
    const share = percent(sumOf(weighted, (one) => one.share));
    return { outcome: "partial", reason: `Up to ${share} of the calls still go to ${namesOf(weighted)}. ${stuck}` };
  }
  const gone = lost.filter(({ share }) => share > 0);
  const all = `${gone.length > 1 ? "All of" : "The calls go to"} ${namesOf(gone)}${gone.length > 1 ? " fail together" : ""}.`;
  return { outcome: "lost", reason: [all, left[0]?.why ?? (others.length > 0 && stuck)].filter(present).join(" ") };
}

function inEffect(split: Split, judged: Judged[], fates: Fates): Consequence {
  const weighted = judged.filter(({ share }) => share > 0);
  const [lost, others] = [
    judged.filter(({ state }) => state === "lost"),
    judged.filter(({ state }) => state !== "lost"),
  ];
  if (weighted.some(({ state }) => state === "lost"))
    return byFailover(split, lost, others, fates) ?? byWeight(split, lost, others);
  const touched = weighted.filter(({ isTouched }) => isTouched);
  if (touched.length === 0 && lost.length > 0 && isForFailover(split))
    return { outcome: "standby", reason: `No call goes to ${namesOf(lost)} now, but it is gone as a standby.` };
  const doubt = (touched.length > 0 ? touched : weighted).find(({ state }) => state !== "sound");
  if (doubt) return { outcome: "unknown", reason: doubt.why };
  return { outcome: "covered", reason: touched[0]?.why ?? `The split sends every call to ${namesOf(weighted)}.` };
}

/** Undefined if the part has no bearing on the split. */
export function splitConsequence(split: Split, fates: Fates): Consequence | undefined {
  const ports = calledPorts(split).flatMap(({ port }) => port ?? []);
  const judged = [...split.backends, ...split.standbys].map((backend) => ({
    ...backend,
    ...fates.ofBackend(backend.name, backend.service, backend.port === undefined ? ports : [backend.port]),
  }));
  // With no weight at all, no backend gets a call.
  if (split.backends.length === 0) return undefined;
  const apex = fates.mirrorAt(fates.paths.cluster.get("Service", split.apex.namespace, split.apex.name));
  const counts = ({ isTouched, share }: Judged): boolean => isTouched && (share > 0 || isForFailover(split));
  if (!judged.some(counts) && !(apex && fates.touches(apex))) return undefined;
  const consequence = inEffect(split, judged, fates);
  if (isInEffect(split) === true) return consequence;
  return {
    outcome: "unknown",
    reason: `Whether proxies follow ${split.object.kind} ${asCode(split.object.metadata.name)} is not known.`,
  };
}
