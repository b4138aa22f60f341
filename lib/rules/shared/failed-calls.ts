// How a fault tells of real calls that fail.
import { podIps } from "../../cluster/pods";
import { unique, uniqueBy, type NonEmpty } from "../../collections";
import { countOf, rateOf, type Failure } from "../../evidence/traffic/calls";
import { callerNames, outcomeNames, portNames, secondsOf, shareOf } from "../../evidence/traffic/words";
import { qualifiedName } from "../../model/objects";
import type { Evidence } from "../../model/report";
import { listedAsCode, plainSentence } from "../../text";
import { homeLabel } from "../../trace/mirrors";
import type { MirrorPath } from "../../trace/types";
import { measuredEvidence } from "./evidence";
import { onCallsTo } from "./places";
import type { Place } from "./rule";

const MOST_SHOWN = 3;

/** The members of a federated Service that the failing calls went to. Calls that all fail went to all of them. */
function membersHit({ mirror: { members }, endings, calls }: Failure): MirrorPath[] {
  const addresses = new Set(endings.map(({ address }) => address));
  const isHit = ({ exportedPods }: MirrorPath): boolean => exportedPods.flatMap(podIps).some((ip) => addresses.has(ip));
  return calls.verdict === "fail" ? members : members.filter(isHit);
}

export function placesOfFailure(failure: Failure): Place[] {
  const { mirror, stop } = failure;
  if (mirror.mode !== "federated") return [onCallsTo(mirror, mirror.link ? stop.into : "external")];
  const members = membersHit(failure);
  return members.length > 0 ? members.map((member) => onCallsTo(member, stop.into)) : [onCallsTo(mirror, "mirror")];
}

/** The mirrors behind a gateway share all that comes before it. */
export function subjectOfFailure({ mirror, stop: { into } }: Failure): string {
  const { link, source, service, exportName } = mirror;
  if (link && into === "gateway") return `${link.id}/${into}`;
  return `${source.name}/${homeLabel(mirror)}/${service.metadata.namespace}/${exportName.name}/${into}`;
}

/** "31% of the calls from test/frontend to test/podinfo-east on port 9898" */
export function failingCalls(failures: NonEmpty<Failure>): string {
  const groups = unique(failures.flatMap((failure) => failure.groups));
  const mirrors = listedAsCode(unique(failures.map(({ mirror }) => qualifiedName(mirror.service))), 2);
  const endings = failures.flatMap((failure) => failure.endings);
  return `${shareOf(endings, groups)} calls from ${callerNames(groups)} to ${mirrors}${portNames(groups)}`;
}

/** Of the callers that lose the most calls. */
export function callEvidence(failures: Failure[]): Evidence[] {
  const byCaller = failures.flatMap(({ mirror, groups, endings }) => {
    const failed = new Set(endings);
    return groups.map((group) => ({ mirror, group, own: group.endings.filter((ending) => failed.has(ending)) }));
  });
  return byCaller
    .sort((a, b) => rateOf(b.own) - rateOf(a.own))
    .slice(0, MOST_SHOWN)
    .map(({ mirror: { source, service }, group, own }) => {
      const counts = [countOf(own), countOf(group.endings)].map(Math.round);
      const observed = `${counts.join(" of ")} failed in ${secondsOf([group])} s, with ${outcomeNames(own)}`;
      const field = `calls from ${callerNames([group])} to ${qualifiedName(service)}${portNames([group])}`;
      return measuredEvidence(source, group.caller ?? service, plainSentence(field), observed, "none failed");
    });
}

/** The far side's proxies that counted the failure. */
export function farEvidence(failures: Failure[], observed: string): Evidence[] {
  const proxies = failures.flatMap(({ stop }) => stop.seenBy);
  return uniqueBy(proxies, ({ pod }) => pod)
    .slice(0, MOST_SHOWN)
    .map(({ cluster, pod }) =>
      measuredEvidence(cluster, pod, `counted by the proxy of ${pod.metadata.name}`, observed, "no error"),
    );
}
