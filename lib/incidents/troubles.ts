// What in a report makes an incident.
import { groupBy, unique } from "../collections";
import { namespacesAlong, type Focus } from "../history/focus";
import { harmOf } from "../history/timeline";
import type { IncidentStatus } from "../model/incident";
import { idOf } from "../model/mirror-id";
import type { Finding, LinkReport, MirrorReport, Report } from "../model/report";
import { placedCauses, type PlacedCause } from "../verdict/placed-causes";

/** One finding can have evidence in every namespace of a fleet. */
const MOST_NAMESPACES = 3;

export interface Trouble extends Pick<Finding, "id" | "title" | "summary" | "basis" | "failingCallsPerSecond"> {
  code: string | null;
  status: IncidentStatus;
  cluster: string;
  links: LinkReport[];
  mirrors: MirrorReport[];
  /** Where its evidence is. */
  namespaces: string[];
}

function statusOf({ finding, mirrors, links }: PlacedCause): IncidentStatus {
  const { id, severity, lane, failingCallsPerSecond } = finding;
  if (severity === "error") return "failing";
  const downsSideLane = ({ lanes }: LinkReport): boolean =>
    lane !== "traffic" && !!lanes[lane] && harmOf(lanes[lane]) > 0;
  const doesHarm = !!failingCallsPerSecond || mirrors.some(({ cause }) => cause === id) || links.some(downsSideLane);
  return doesHarm ? "degraded" : "at-risk";
}

function troubleOf(cause: PlacedCause): Trouble {
  const { finding, cluster, links, mirrors } = cause;
  const { id, code, title, summary, basis, failingCallsPerSecond, evidence } = finding;
  const namespaces = evidence.map(({ namespace }) => namespace);
  const status = statusOf(cause);
  return { id, code, title, summary, basis, failingCallsPerSecond, status, cluster, links, mirrors, namespaces };
}

/** Linkerd's own probe can fail with no finding to say why. */
function unexplained({ mirrors, links }: Report): Trouble[] {
  const harmed = mirrors.filter((mirror) => mirror.cause === null && harmOf(mirror) > 0);
  return [...groupBy(harmed, ({ cluster, linkId }) => linkId ?? cluster)].map(([place, own]) => ({
    id: `unexplained:${place}`,
    code: null,
    title: "Cause not found",
    summary: own[0].reason,
    basis: "measured",
    failingCallsPerSecond: null,
    status: own.some(({ status }) => status === "failing") ? "failing" : "degraded",
    cluster: own[0].cluster,
    links: links.filter(({ id }) => id === place),
    mirrors: own,
    namespaces: [],
  }));
}

/** Worst first. Advice and acknowledged findings are no trouble. */
export function troublesIn(report: Report): Trouble[] {
  const causes = placedCauses(report).filter(({ finding }) => finding.severity !== "info" && !finding.acknowledged);
  return [...causes.map(troubleOf), ...unexplained(report)];
}

/** The mirror that shows it best: one that loses calls, if any does. */
export function shownMirror({ id, mirrors }: Trouble): MirrorReport | undefined {
  return mirrors.find(({ calls }) => calls?.stops.some(({ finding }) => finding === id)) ?? mirrors[0];
}

export function focusOf(trouble: Trouble): Focus {
  const mirror = shownMirror(trouble);
  return {
    mirrors: mirror ? [idOf(mirror)] : [],
    linkIds: mirror ? [] : trouble.links.slice(0, 1).map(({ id }) => id),
    namespaces: [...namespacesAlong(trouble.links), ...unique(trouble.namespaces).slice(0, MOST_NAMESPACES)],
  };
}
