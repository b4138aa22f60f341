// The routes, TrafficSplits and Ingresses by which callers reach a mirror without naming it.
import { NONE, uniqueBy } from "../collections";
import { ingressesInto } from "../cluster/ingresses";
import { refOf } from "../model/objects";
import { splitsInto } from "../trace/splits";
import type { MirrorPath } from "../trace/types";
import type { MirrorReport } from "../model/report";

type Entrance = MirrorReport["reachedThrough"][number];

export function entrancesOf({ source, service }: MirrorPath): Entrance[] {
  const [splits, ingresses] = [splitsInto(source, service), ingressesInto(source, service)];
  if (splits.length + ingresses.length === 0) return NONE;
  const entrances = [
    ...splits.map(({ split, backend }) => ({
      ...refOf(split.object),
      service: split.apex,
      share: backend.share,
    })),
    ...ingresses.map((ingress) => ({ ...refOf(ingress), service: null, share: null })),
  ];
  return uniqueBy(entrances, (entrance) => JSON.stringify(entrance));
}
