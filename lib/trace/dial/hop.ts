import type { ClusterView } from "../../cluster/view";
import { refOf, type Subject } from "../../model/objects";
import type { Hop, HopId, HopKind } from "../../model/report";

type Socket = [address: string | undefined, port: number | undefined];

interface HopParts {
  /** A cluster that was not read is given by name. */
  cluster?: ClusterView | string;
  object?: Subject;
  title?: string;
  in?: Socket;
  /** Defaults to the next hop's way in. */
  out?: Socket;
  note?: string;
  /** Why the hop could not be resolved. */
  unresolved?: string;
}

const NOWHERE: Hop["in"] = { address: null, port: null };

function socket(given: Socket | undefined): Hop["in"] {
  return given ? { address: given[0] ?? null, port: given[1] ?? null } : NOWHERE;
}

/** A second relay is drawn as the ingress to its cluster. */
export function hopKindOf(id: HopId): HopKind {
  return id === "second-relay" ? "ingress" : id;
}

export function hop(id: HopId, parts: HopParts): Hop {
  const kind = hopKindOf(id);
  const object = parts.object && refOf(parts.object);
  return {
    id,
    kind,
    cluster: typeof parts.cluster === "object" ? parts.cluster.name : (parts.cluster ?? null),
    object: object ?? null,
    title: parts.title ?? object?.name ?? kind,
    in: socket(parts.in),
    out: socket(parts.out),
    resolved: parts.unresolved === undefined,
    note: parts.unresolved ?? parts.note ?? null,
    probe: null,
  };
}

/** Joins hops into a lane: what one sends is what the next receives, unless it says otherwise. */
export function chained(hops: Hop[]): Hop[] {
  return hops.map((one, index) => {
    const next = hops[index + 1];
    return next && one.out.address === null && one.out.port === null ? { ...one, out: next.in } : one;
  });
}
