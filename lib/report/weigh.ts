// Holds what the configuration predicts against what probes measured. Measurement outranks inference.
import { present } from "../collections";
import type { ProbeResult } from "../model/probe";
import type { Measurements } from "../probes/measurements";
import { probeEvidence } from "../rules/failed-probes";
import { gatewayRoutes, type Effect, type FailedProbe, type Place, type Rule } from "../rules/rule";
import type { LinkPath } from "../trace/types";
import type { RuledFault, RuleRunner } from "./run-rules";

export interface WeighedPlace extends Place {
  effect: Effect;
  /** The failed probe that this fault accounts for here. */
  confirmedBy?: ProbeResult;
  /** The handshake that passed where the fault should have stopped it. */
  refutedBy?: ProbeResult;
}

export interface WeighedFault extends RuledFault {
  places: WeighedPlace[];
}

function explains(rule: Rule, { outcome }: ProbeResult): boolean {
  const outcomes = rule.scope === "probe" ? rule.outcomes : rule.explains;
  return outcomes === "any" || (outcomes?.includes(outcome) ?? false);
}

function weighPlace({ rule, effect }: RuledFault, place: Place, measurements: Measurements): WeighedPlace | undefined {
  const { link, route } = place;
  if (!link || !route || (effect !== "breaks" && effect !== "suspect")) return { ...place, effect };
  const failed = measurements.failed(link, route);
  if (failed && explains(rule, failed)) return { ...place, effect: "breaks", confirmedBy: failed };
  const passed = measurements.passed(link, route);
  if (passed && effect === "suspect") return undefined;
  // A plain GET passes some faults that stop Linkerd's own probe, so only a handshake refutes.
  if (passed?.target.type === "handshake" && rule.yieldsToHandshake)
    return { ...place, effect: "risk", refutedBy: passed };
  return { ...place, effect };
}

export function weigh(fault: RuledFault, measurements: Measurements): WeighedFault {
  const places = fault.places.map((place) => weighPlace(fault, place, measurements)).filter(present);
  const measured = places.flatMap(({ link, route, confirmedBy, refutedBy }) => {
    const result = confirmedBy ?? refutedBy;
    return link && route && result ? [probeEvidence(link, { route, result })] : [];
  });
  return { ...fault, places, evidence: [...fault.evidence, ...measured] };
}

/** Faults for the failed probes of a Link that nothing in the configuration accounts for. */
export function measuredFaults(
  path: LinkPath,
  rules: readonly Rule[],
  known: WeighedFault[],
  measurements: Measurements,
  runner: RuleRunner,
): WeighedFault[] {
  const failures = gatewayRoutes(path).flatMap((route): FailedProbe[] => {
    const result = measurements.failed(path, route);
    if (!result) return [];
    const isExplained = known.some(({ places }) => places.some((place) => place.route === route && place.confirmedBy));
    return isExplained ? [] : [{ route, result }];
  });
  return rules.flatMap((rule) => {
    const [first, ...rest] = failures.filter(({ result }) => explains(rule, result));
    if (rule.scope !== "probe" || !first) return [];
    return runner
      .run(rule, path.source, [], () => rule.check(path, [first, ...rest]))
      .map((fault) => weigh(fault, measurements));
  });
}
