// Real calls in words, for findings and for the reasons of statuses.
import { groupBy, present, sumOf, unique } from "../../collections";
import { qualifiedName } from "../../model/qualified-name";
import { listed, listedAsCode, percent, plural } from "../../text";
import type { CallGroup, Ending } from "./call-groups";
import { countOf, endingsIn, rateOf } from "./calls";
import { outcomeWords } from "./outcomes";
import { secondsOfFlow } from "./readings";
import { portList } from "../../cluster/wording";

export function callerNames(groups: CallGroup[]): string {
  const names = unique(groups.map(({ caller }) => caller && qualifiedName(caller)).filter(present));
  return listedAsCode(names, 3) || "the callers";
}

export function portNames(groups: CallGroup[]): string {
  const ports = unique(groups.map(({ port }) => port)).filter((port) => port > 0);
  return ports.length === 0 ? "" : ` on ${portList(ports)}`;
}

/** "status 502 and a reset", the most common first. */
export function outcomeNames(endings: Ending[]): string {
  const byWords = [...groupBy(endings, ({ outcome }) => outcomeWords(outcome))];
  return listed(
    byWords.sort(([, a], [, b]) => countOf(b) - countOf(a)).map(([words]) => words),
    3,
  );
}

/** "all" or "31% of the", to stand before "calls". */
export function shareOf(some: Ending[], groups: CallGroup[]): string {
  const share = rateOf(some) / rateOf(endingsIn(groups));
  return share > 0.995 ? "all" : `${percent(Number(share.toPrecision(2)))} of the`;
}

export function secondsOf(groups: CallGroup[]): number {
  return Math.round(Math.max(...groups.flatMap(({ flows }) => flows.map(secondsOfFlow))));
}

/** "23 calls in 3 s" */
export function sampleWords(groups: CallGroup[]): string {
  const count = Math.round(sumOf(groups, ({ endings }) => countOf(endings)));
  return `${plural(count, "call")} in ${secondsOf(groups)} s`;
}
