// A report as the checks of a Linkerd extension.
import { present } from "@/lib/collections";
import { isUnreadable, rankedCauses, type Cause } from "@/lib/verdict/causes";
import { gapLinesOf } from "@/lib/verdict/gap-lines";
import type { ClusterReport, MirrorReport, Report, Status } from "@/lib/model/report";
import { listed, plural } from "@/lib/text";
import { ownCommand } from "../program-name";

const MOST_FINDINGS = 20;

/** `linkerd check` takes a check with no `error` for a success, whatever its `result`. */
export type Check =
  | { description: string; result: "success" }
  | { description: string; result: "warning" | "error"; error: string; hint?: string };

function passed(description: string): Check {
  return { description, result: "success" };
}

function namesOf(mirrors: MirrorReport[]): string {
  return listed(mirrors.map(({ namespace, name }) => `${namespace}/${name}`));
}

function lacksLinksForSure({ state, reads }: ClusterReport): boolean {
  return ["no-links", "no-link-crd", "no-linkerd"].includes(state) && reads.Link !== "not-in-dump";
}

/** A cluster that cannot be read leaves the others to be judged, so it is an error only when nothing is left. */
function clusterChecks(whole: Report, isNothingLeft: boolean): Check[] {
  return whole.clusters.map((cluster): Check => {
    const { name, notice, state } = cluster;
    const description = `can read the cluster ${name}`;
    if (lacksLinksForSure(cluster) || (state === "ready" && !notice)) return passed(description);
    return {
      description,
      result: isUnreadable(cluster) && isNothingLeft ? "error" : "warning",
      error: notice
        ? [`${notice.title}.`, notice.cause, notice.nextStep, notice.command].filter(Boolean).join(" ")
        : "It was still being read.",
    };
  });
}

function permissionCheck(gaps: Report["notEvaluated"]): Check | undefined {
  const lines = gapLinesOf(gaps.filter(({ permission }) => permission !== null));
  if (lines.length === 0) return undefined;
  return {
    description: "is allowed to read all that the rules need",
    result: "warning",
    error: lines.map(({ cluster, permission }) => `In ${cluster} it needs ${permission ?? ""}.`).join(" "),
  };
}

function findingCheck({ finding, mirrors }: Cause, diagnose: string): Check {
  const { code, title, summary, severity, acknowledged } = finding;
  const sentences = [
    summary,
    mirrors.length > 0 && `It affects ${namesOf(mirrors)}.`,
    acknowledged && "It is acknowledged.",
    `For the fix, run: ${diagnose}`,
  ];
  return {
    description: `${title} (${code})`,
    result: severity === "error" && !acknowledged ? "error" : "warning",
    error: sentences.filter(present).join(" "),
    hint: `"${ownCommand(`explain ${code}`)}"`,
  };
}

function findingChecks(report: Report, diagnose: string): Check[] {
  const all = rankedCauses(report)
    .filter(
      ({ finding: { severity, acknowledged } }) => severity === "error" || (severity === "warning" && !acknowledged),
    )
    .map((cause) => findingCheck(cause, diagnose));
  const rest = all.slice(MOST_FINDINGS);
  if (rest.length === 0) return all;
  const result = rest.some((check) => check.result === "error") ? "error" : "warning";
  const error = `To see them, run: ${diagnose}`;
  return [...all.slice(0, MOST_FINDINGS), { description: plural(rest.length, "more finding"), result, error }];
}

/** Failing mirrors are not among these: their causes are checks of their own. */
function statusChecks({ mirrors }: Report): Check[] {
  const having = (status: Status): MirrorReport[] => mirrors.filter((mirror) => mirror.status === status);
  const doubted = (status: Status, description: string): Check | undefined => {
    const [first, ...others] = having(status);
    if (!first) return undefined;
    const error = `${namesOf([first, ...others])} ${others.length > 0 ? `are ${status}. The first:` : `is ${status}.`} ${first.reason}`;
    return { description, result: "warning", error };
  };
  const [working, untested] = [having("working").length, having("untested").length];
  return [
    doubted("degraded", "no mirror is degraded"),
    doubted("unknown", "every mirror's path is known"),
    untested > 0 && passed(`no fault is found on ${plural(untested, "mirror")}, which no probe has confirmed`),
    working > 0 && passed(`a probe has confirmed ${plural(working, "mirror")}`),
  ].filter(present);
}

function withoutMirrors(whole: Report, namespace: string | undefined): Check[] {
  const isAllRead = clusterChecks(whole, false).every(({ result }) => result === "success");
  if (whole.links.length + whole.mirrors.length === 0)
    return isAllRead ? [passed("there are no Links, and so no mirrors to check")] : [];
  if (namespace !== undefined)
    return isAllRead ? [passed(`there are no mirrors to check in the namespace ${namespace}`)] : [];
  if (whole.headline.status === "failing") return [];
  return [{ description: "there are mirrors to check", result: "warning", error: whole.headline.text }];
}

/** `report` is the part of `whole` that is in the namespace, if one was named. `diagnose` is the command that tells more. */
export function checksOf(
  whole: Report,
  report: Report,
  namespace: string | undefined,
  diagnose: string,
  isNothingLeft: boolean,
): Check[] {
  return [
    ...clusterChecks(whole, isNothingLeft),
    permissionCheck(report.notEvaluated),
    ...findingChecks(report, diagnose),
    ...(report.mirrors.length > 0 ? statusChecks(report) : withoutMirrors(whole, namespace)),
  ].filter(present);
}

/** Before installing, all that matters is whether the clusters can be read. */
export function preChecksOf(whole: Report, isNothingLeft: boolean): Check[] {
  return [...clusterChecks(whole, isNothingLeft), permissionCheck(whole.notEvaluated)].filter(present);
}
