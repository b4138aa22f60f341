// Chooses the route that stands for each lane of a Link, and writes the probes' results on its hops.
import { hasSameItems } from "../collections";
import type { Measurements, Reading } from "../evidence/measurements";
import { memoize } from "../memo";
import type { Hop, Lane } from "../model/report";
import { routeHops } from "../trace/link-lanes";
import type { LinkPath, Route } from "../trace/types";
import type { Impact } from "./impact";

export class ProbedHops {
  /** The hops that all of a Link's mirrors share. */
  readonly middleOf = memoize((path: LinkPath) => routeHops(path, "traffic", this.drawn(path, "traffic")));

  constructor(
    private readonly impact: Impact,
    private readonly measurements: Measurements,
  ) {}

  drawn(path: LinkPath, lane: Lane): Route | undefined {
    const route = this.impact.routeToDraw(path, lane);
    return route && this.measured(path, route, this.measurements.proofs(path, lane) !== undefined);
  }

  measured(path: LinkPath, route: Route, isProved: boolean): Route {
    const hops = route.hops.map((hop) =>
      isProved && !hop.resolved ? { ...hop, resolved: true, note: "a probe passed" } : hop,
    );
    return { ...route, hops: this.withResults(hops, this.measurements.seen(path, route)) };
  }

  /** Gives each hop the result of its own checkpoint. */
  withResults(hops: Hop[], readings: Reading[]): Hop[] {
    if (readings.length === 0) return hops;
    const drawn = hops.map((hop) => {
      // One mirror's ClusterIP is probed for the whole Link, and the result is drawn on that mirror alone.
      const isOwn = ({ role, target }: Reading): boolean =>
        role === "mirror" ? target.host === hop.in.address : !["entry-from-target", "behind-balancer"].includes(role);
      const result = readings.find((one) => one.hop === hop.kind && isOwn(one))?.result;
      if (!result || result.outcome === "inconclusive") return hop;
      return {
        ...hop,
        probe: { outcome: result.outcome, latencyMs: result.latencyMs, counts: this.measurements.counts(result) },
      };
    });
    return hasSameItems(drawn, hops) ? hops : drawn;
  }
}
