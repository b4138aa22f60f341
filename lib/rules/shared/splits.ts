// What the rules about splits share.
import { backendsOf } from "../../cluster/endpoints";
import { present, unique } from "../../collections";
import { memoize } from "../../memo";
import type { Service } from "../../model/objects";
import { usesGatewayPath } from "../../trace/paths";
import { apexOf, type Split, type SplitBackend } from "../../trace/splits";
import type { MirrorPath } from "../../trace/types";
import { subjectOf } from "./evidence";
import { onCallsTo } from "./places";
import { type Place } from "./rule";

export type MirrorsByService = Map<Service | undefined, MirrorPath>;

export const mirrorsByService = memoize(
  (mirrors: MirrorPath[]): MirrorsByService => new Map(mirrors.map((mirror) => [mirror.service, mirror])),
);

export function mirrorsAmong(backends: Pick<SplitBackend, "service">[], mirrors: MirrorsByService): MirrorPath[] {
  return unique(backends.map(({ service }) => mirrors.get(service)).filter(present));
}

export function splitSubject({ cluster, object }: Split): string {
  return `${subjectOf(cluster, object)}/${object.kind}`;
}

/** `spec.rules[0].backendRefs[1].weight` */
export function backendField({ pointer }: SplitBackend, key: string): string {
  const path = pointer
    .slice(1)
    .replace(/\/(\d+)/g, "[$1]")
    .replaceAll("/", ".");
  return `${path}.${key}`;
}

/** Remote-discovery and federated Services have no Endpoints by design, so their exports are asked. */
export function isEmptyMirror(mirror: MirrorPath): boolean {
  if (usesGatewayPath(mirror)) return mirror.endpoints?.ready.length === 0;
  const ends = mirror.mode === "federated" ? mirror.members : [mirror];
  return ends.length > 0 && ends.every(({ backends }) => backends?.ready.length === 0);
}

/** Why a backend cannot answer, as the end of a sentence. */
export function backendTrouble(
  { cluster }: Split,
  { namespace, service }: SplitBackend,
  mirrors: MirrorsByService,
): string | undefined {
  if (!service) return cluster.provesAbsence("Service", namespace) ? "does not exist" : undefined;
  const mirror = mirrors.get(service);
  const isEmpty = mirror ? isEmptyMirror(mirror) : backendsOf(cluster, service)?.ready.length === 0;
  return isEmpty ? "has no ready endpoint" : undefined;
}

/** A route that is attached to one port of the mirror leaves its other ports alone. */
export function onSplitCalls(split: Split, mirror: MirrorPath, isTotal: boolean): Place {
  const port = apexOf(split) === mirror.service ? split.parent?.port : undefined;
  const place = onCallsTo(mirror, "mirror");
  return port === undefined
    ? place
    : { ...place, ports: new Map([[port, isTotal && !split.isConditional ? "breaks" : "degrades"]]) };
}
