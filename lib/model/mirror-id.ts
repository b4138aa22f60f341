import type { MirrorReport } from "./report";

/** Names a mirror or a Link. */
export type MirrorId = Pick<MirrorReport, "cluster" | "namespace" | "name">;

export function idOf({ cluster, namespace, name }: MirrorId): MirrorId {
  return { cluster, namespace, name };
}

export function isNamedBy({ cluster, namespace, name }: Partial<MirrorId>, one: MirrorId): boolean {
  return one.cluster === cluster && one.namespace === namespace && one.name === name;
}

/** The cluster comes last, because only its name can hold a slash. */
export function keyOf({ cluster, namespace, name }: MirrorId): string {
  return `${namespace}/${name}/${cluster}`;
}
