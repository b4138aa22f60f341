import { Measurements } from "../evidence/measurements";
import type { Report } from "../model/report";
import type { Snapshot } from "../model/snapshot";
import { RULES } from "../rules";
import type { Rule } from "../rules/shared/rule";
import { finished, mapInSteps, type Steps } from "../steps";
import type { Caller } from "../trace/callers";
import { tracing } from "../trace/paths";
import type { ClusterPaths } from "../trace/types";
import { clusterReport } from "./clusters";
import { Doubts } from "./doubts";
import { withLinkStatuses } from "./end-to-end";
import { exportReports } from "./exports";
import { withFailingCalls } from "./failing-calls";
import { FindingOrder } from "./finding-order";
import { toFindings } from "./findings";
import { headlineOf } from "./headline";
import { Impact } from "./impact";
import { LinkVerdicts } from "./link-verdicts";
import { MirrorVerdicts } from "./mirror-verdicts";
import { againstPassingCalls } from "./passing-calls";
import { ProbedHops } from "./probed-hops";
import { RuleRunner, type RuledFault } from "./run-rules";
import { withFollowersFolded, withoutNeedlessLastResorts, withSymptomsFolded } from "./symptoms";
import { trustReports } from "./trust";
import { measuredFaults, weigh, type WeighedFault } from "./weigh";
import { withoutYielding } from "./yielding";

const MIRRORS_PER_STEP = 100;

export interface Question {
  /** Judges the mirrors of its cluster for this caller alone. */
  caller?: Caller;
  rules?: readonly Rule[];
}

export interface Examination {
  traced: ClusterPaths[];
  measurements: Measurements;
  runner: RuleRunner;
  /** What the rules say of the objects, before it is held against the probes. */
  ruled: RuledFault[];
  faults: WeighedFault[];
}

function* examining(snapshot: Snapshot, { caller, rules = RULES }: Question): Steps<Examination> {
  const traced = yield* tracing(snapshot, caller);
  const links = traced.flatMap((paths) => paths.links);
  const measurements = new Measurements(snapshot);
  const runner = new RuleRunner();

  const ruledIn = (paths: ClusterPaths): RuledFault[] =>
    rules.flatMap((rule) => runner.onConfiguration(rule, paths, measurements));
  const ruled = (yield* mapInSteps(traced, ruledIn)).flat();
  const configured = withoutYielding(ruled).map((fault) => weigh(fault, measurements));
  const measured = links.flatMap((path) => measuredFaults(path, rules, configured, measurements, runner));
  const unrefuted = withSymptomsFolded([...configured, ...measured]).map((one) =>
    againstPassingCalls(one, measurements),
  );
  yield;
  const mirrors = traced.flatMap((paths) => paths.mirrors);
  const faults = withoutNeedlessLastResorts(
    withFollowersFolded(withFailingCalls(unrefuted, mirrors, rules, measurements, runner)),
  );
  return { traced, measurements, runner, ruled, faults };
}

/** The faults with their places, before they are graded. */
export function examine(snapshot: Snapshot, question: Question = {}): Examination {
  return finished(examining(snapshot, question));
}

/** The whole product: a pure function from what was read and measured to what is wrong. */
export function diagnose(snapshot: Snapshot, question: Question = {}): Report {
  return finished(diagnosing(snapshot, question));
}

export function* diagnosing(snapshot: Snapshot, question: Question = {}): Steps<Report> {
  const { traced, measurements, runner, faults } = yield* examining(snapshot, question);
  yield;
  const links = traced.flatMap((paths) => paths.links);
  const impact = new Impact(faults);
  const findings = toFindings(
    faults,
    impact,
    traced.map(({ cluster }) => cluster),
  );
  const [order, probedHops] = [new FindingOrder(findings), new ProbedHops(impact, measurements)];
  const linkVerdicts = new LinkVerdicts(order, impact, measurements, probedHops);
  const doubts = new Doubts(runner.skips, measurements.now);
  const mirrorVerdicts = new MirrorVerdicts(order, impact, measurements, probedHops, doubts, linkVerdicts.lanesOf);
  const mirrorPaths = traced.flatMap((paths) => paths.mirrors);
  const mirrors = yield* mapInSteps(mirrorPaths, (mirror) => mirrorVerdicts.report(mirror), MIRRORS_PER_STEP);
  const lanes = yield* mapInSteps(links, linkVerdicts.lanesOf);
  const parts = {
    clusters: traced.map((paths) => clusterReport(paths, traced, measurements)),
    links: withLinkStatuses(lanes, mirrors),
    mirrors,
    unmirrored: links.flatMap((path) => exportReports(path, impact, order)),
    findings,
  };
  return {
    version: 1,
    takenAt: snapshot.takenAt,
    caller: question.caller ?? null,
    headline: headlineOf(parts),
    ...parts,
    notEvaluated: runner.notEvaluated,
    trust: trustReports(traced, measurements),
  };
}
