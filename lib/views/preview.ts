import { sumOf, unique } from "../collections";
import { findingsOf } from "../display/lanes";
import { namedCache } from "../memo";
import { isNamedBy } from "../model/mirror-id";
import type { Report } from "../model/report";
import { diffOf, merged, type SharedDiff } from "../preview/diffs";
import type { Revision, Unknown } from "../preview/draft";
import { makesWorse, outcomeOf, sentenceOf, type Outcome } from "../preview/outcome";
import { predict, type Prediction } from "../preview/predict";
import { narrowed } from "../verdict/narrow";
import { reportFor } from "./callers";
import { onPort } from "./ports";
import type { Moment, Query } from "./view";

const MOST_CACHED = 8;
const MOST_DIFFS = 12;
const MOST_COMPARED = 200;

export interface Diffs {
  shown: SharedDiff[];
  leftOut: number;
}

export interface Predicted extends Outcome {
  /** Narrowed to the mirror in view. It has no mirror if none is in view, or if the fix removes it. */
  report: Report;
  /** The mirror's findings as the page numbers them now, and then the new ones. */
  findingOrder: string[];
}

export interface Preview {
  state: "ready";
  title: string;
  sentence: string;
  isHarmful: boolean;
  /** Null when the outcome depends on something that cannot be predicted. */
  predicted: Predicted | null;
  byFix: Diffs;
  byControllers: Diffs;
  unknowns: Unknown[];
}

export type PreviewView = Preview | { state: "gone"; sentence: string };

const GONE: PreviewView = {
  state: "gone",
  sentence: "That finding or fix is no longer there, so there is nothing to preview.",
};

/** Viewers of different mirrors share one prediction. */
const cached = namedCache<Prediction & Moment>(MOST_CACHED);

/** A Link's edit rewrites the Endpoints of all its mirrors, and those of the mirror in view come first. */
function diffsBy({ revisions }: Prediction, author: Revision["author"], query: Query): Diffs {
  const isInView = ({ cluster, subject }: Prediction["revisions"][number]): number =>
    Number("metadata" in subject && isNamedBy(query, { cluster, ...subject.metadata }));
  const own = revisions.filter((one) => one.author === author);
  const ordered = author === "fix" ? own : own.toSorted((a, b) => isInView(b) - isInView(a));
  const shown = merged(ordered.slice(0, MOST_COMPARED).map(diffOf)).slice(0, MOST_DIFFS);
  return { shown, leftOut: own.length - sumOf(shown, ({ alike }) => 1 + alike.length) };
}

export function previewView(moment: Moment, query: Query): PreviewView {
  const present = reportFor(moment, query);
  const question = { caller: present.caller ?? undefined };
  const finding = present.findings.find(({ id }) => id === query.finding);
  const index = /^\d+$/.test(query.fix ?? "0") ? Number(query.fix ?? 0) : -1;
  const fix = finding?.fixes[index];
  const inView = present.mirrors.find((mirror) => isNamedBy(query, mirror));
  if (!finding || !fix || (query.name !== undefined && !inView)) return GONE;

  const key = JSON.stringify([question, finding.id, index]);
  const prediction = cached(moment, key, () => ({ ...moment, ...predict(moment.snapshot, finding.id, fix, question) }));
  const { unknowns } = prediction;
  const preview = {
    state: "ready" as const,
    title: fix.title,
    byFix: diffsBy(prediction, "fix", query),
    byControllers: diffsBy(prediction, "controllers", query),
    unknowns,
  };
  if (unknowns.some(({ isDecisive }) => isDecisive))
    return { ...preview, sentence: "The result of this fix cannot be predicted.", isHarmful: false, predicted: null };

  const own = narrowed(prediction.report, (mirror) => isNamedBy(query, mirror));
  const report = { ...own, mirrors: own.mirrors.map((one) => onPort(prediction, one, Number(query.port))) };
  const [mirror] = report.mirrors;
  const outcome = outcomeOf(present, prediction, (id) => !mirror || id === finding.id || mirror.findings.includes(id));
  const onPage = inView ? findingsOf(present, onPort(moment, inView, Number(query.port))) : [];
  const findingOrder = unique([...onPage.map((one) => one.finding.id), ...(mirror?.findings ?? [])]);
  return {
    ...preview,
    sentence: sentenceOf(outcome, finding.id, mirror),
    isHarmful: makesWorse(outcome),
    predicted: { ...outcome, report, findingOrder },
  };
}
