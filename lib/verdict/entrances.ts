// The routes, TrafficSplits and Ingresses by which callers reach a mirror without naming it.
import { ingressesInto } from "../cluster/ingresses";
import { NONE, uniqueBy } from "../collections";
import { refOf } from "../model/objects";
import type { MirrorReport } from "../model/report";
import { edgeRoutesInto } from "../trace/edge-routes";
import { isInEffect, splitsInto } from "../trace/splits-in-effect";
import type { MirrorPath } from "../trace/types";

type Entrance = MirrorReport["reachedThrough"][number];

export function entrancesOf({ source, service }: MirrorPath): Entrance[] {
  const splits = splitsInto(source, service);
  const [ingresses, edges] = [ingressesInto(source, service), edgeRoutesInto(source, service)];
  if (splits.length + ingresses.length + edges.length === 0) return NONE;
  const entrances = [
    ...splits.map(({ split, backend }) => {
      const inEffect = isInEffect(split);
      return { ...refOf(split.object), service: split.apex, share: inEffect === false ? 0 : backend.share, inEffect };
    }),
    ...[...ingresses, ...edges.map(({ route }) => route)].map((object) => ({
      ...refOf(object),
      service: null,
      share: null,
      inEffect: null,
    })),
  ];
  return uniqueBy(entrances, (entrance) => JSON.stringify(entrance));
}
