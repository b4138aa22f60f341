// What a snapshot's report would be after a fix. docs/preview.md says what is predicted, and what is not.
import { uniqueBy } from "../collections";
import { diagnose, examine, type Examination, type Question } from "../verdict/diagnose";
import { probeKey } from "../model/probe";
import type { Snapshot } from "../model/snapshot";
import { findingId } from "../verdict/impact";
import type { RuledFault } from "../verdict/run-rules";
import type { Fix, Report } from "../model/report";
import type { WeighedFault } from "../verdict/weigh";
import { applyStep, unforeseeableSteps } from "./apply";
import { runControllers, type Simulation } from "./controllers";
import { Draft, type Revision, type Unknown } from "./draft";
import type { LinkDraft } from "./link-draft";
import { returnToService } from "./mirror-endpoints";
import { affectsLane, withoutOutdated, type Shift } from "./outdated";
import { Rollouts } from "./rollouts";
import { withoutProofs } from "../verdict/unproved";
import { asCode } from "../text";

export interface Prediction {
  snapshot: Snapshot;
  report: Report;
  revisions: (Revision & { cluster: string })[];
  unknowns: Unknown[];
  /** The ids of findings that the report has lost, though nothing that was read shows them fixed. */
  doubtful: string[];
}

function idsOf(faults: RuledFault[]): Set<string> {
  return new Set(faults.map(findingId));
}

function shiftOf(before: Examination, after: Examination, fixedId: string): Shift {
  const [was, is] = [idsOf(before.ruled), idsOf(after.ruled)];
  // A rule's word may rest on a measurement, which is still there to be read.
  const isGone = (fault: WeighedFault): boolean => {
    const id = findingId(fault);
    return id === fixedId ? !is.has(id) || fault.measuredFrom !== undefined : was.has(id) && !is.has(id);
  };
  const brought = after.ruled
    .filter((fault) => !was.has(findingId(fault)))
    .map((fault) => ({ ...fault, places: fault.places.map((place) => ({ ...place, effect: fault.effect })) }));
  return { before, gone: before.faults.filter(isGone), after, brought };
}

/** Faults whose cause was never read. The fix's own fault is surely gone only if what failed is dialled no more. */
function doubtfulOf({ before, after }: Shift, fixedId: string, report: Report): string[] {
  const [configured, left] = [idsOf(before.ruled), new Set(report.findings.map(({ id }) => id))];
  const stillFailing = new Set(
    after.faults.flatMap(({ places }) => places.map(({ confirmedBy }) => confirmedBy && probeKey(confirmedBy.target))),
  );
  const isDoubtful = (fault: WeighedFault): boolean => {
    if (fault.rule.isLastResort || fault.rule.scope === "traffic") return true;
    if (configured.has(findingId(fault))) return false;
    const isStillDialled = fault.places.some(
      ({ confirmedBy }) => confirmedBy && stillFailing.has(probeKey(confirmedBy.target)),
    );
    return findingId(fault) !== fixedId || isStillDialled;
  };
  return [...idsOf(before.faults.filter(isDoubtful))].filter((id) => !left.has(id));
}

/** Whether the controller's probe starts over, or passes through something that the fix changes. */
function disturbsProbe({ path, startsOver }: LinkDraft, simulations: Map<string, Simulation>): boolean {
  const hops = path.routes.probe.flatMap((route) => route.hops);
  return (
    startsOver || hops.some(({ cluster, object }) => object && simulations.get(cluster ?? "")?.draft.hasRevised(object))
  );
}

export function predict(snapshot: Snapshot, fixedId: string, fix: Fix, question: Question = {}): Prediction {
  const before = examine(snapshot, question);
  const simulations = new Map(
    before.traced.map(({ cluster }): [string, Simulation] => {
      const draft = new Draft(cluster);
      return [cluster.name, { draft, rollouts: new Rollouts(draft) }];
    }),
  );
  const drafts = [...simulations.values()].map(({ draft }) => draft);
  const drafted = (): Snapshot => ({ ...snapshot, clusters: drafts.map((draft) => draft.snapshot) });

  const unforeseeable = unforeseeableSteps(fix.steps);
  if (unforeseeable) drafts[0]?.cannotTell(unforeseeable);
  for (const step of fix.steps) {
    const simulation = simulations.get(step.cluster);
    if (simulation) applyStep(simulation.draft, simulation.rollouts, step);
    else drafts[0]?.cannotTell(`What the fix does in ${asCode(step.cluster)}, which was not read.`);
  }
  const others = before.faults.filter((fault) => findingId(fault) !== fixedId);
  const links = runControllers(
    simulations,
    before.traced.flatMap((paths) => paths.links),
    others,
  );

  const shift = shiftOf(before, examine(drafted(), question), fixedId);
  const lasting = [...before.faults.filter((fault) => !shift.gone.includes(fault)), ...shift.brought];
  for (const link of links) {
    const { id } = link.path;
    const isProbeBroken = lasting.some(({ places }) =>
      places.some((place) => place.link?.id === id && place.lane === "probe" && place.effect === "breaks"),
    );
    if (affectsLane(shift.gone, id, "probe") && !isProbeBroken) returnToService(link);
  }

  const reprobed = links.filter((link) => disturbsProbe(link, simulations));
  for (const { path, source, link } of reprobed) {
    if (before.measurements.belief(path)?.alive === false && !affectsLane(before.faults, path.id, "probe"))
      source.assume(
        `That Linkerd's own probe of ${asCode(link.metadata.name)} passes afterwards. The probe fails now, and no cause was found.`,
      );
  }

  const predicted = withoutOutdated(
    drafted(),
    shift,
    reprobed.map(({ path }) => path.id),
  );
  const report = withoutProofs(diagnose(predicted, question));
  return {
    snapshot: predicted,
    report,
    revisions: drafts.flatMap(({ revisions, original }) =>
      revisions.map((one) => ({ ...one, cluster: original.name })),
    ),
    unknowns: uniqueBy(
      drafts.flatMap(({ unknowns }) => unknowns),
      ({ text }) => text,
    ),
    doubtful: doubtfulOf(shift, fixedId, report),
  };
}
