// What the rules that rest on a failed probe share.
import { groupBy, unique, type NonEmpty } from "../../collections";
import type { ProbeResult } from "../../model/probe";
import { hostPort } from "../../net/ports";
import type { Break } from "../../evidence/bracket";
import type { Reading } from "../../evidence/measurements";
import { OUTCOME_WORDS, probeName, shortResult } from "../../evidence/words";
import type { Evidence } from "../../model/report";
import { asCode, listedAsCode } from "../../text";
import { targetLabel } from "../../trace/dial/far-end";
import type { LinkPath } from "../../trace/types";
import type { Place } from "./rule";
import { onRoute } from "./places";
import { measuredEvidence, PORT_WORDS } from "./evidence";

export function resultText({ outcome, detail, latencyMs, flapping }: ProbeResult): string {
  if (flapping) return detail;
  return outcome === "passed" ? `passed in ${latencyMs ?? 0} ms` : `${shortResult({ outcome })}: ${detail}`;
}

export function probeEvidence({ source, link }: LinkPath, { hop, result }: Reading): Evidence {
  const field = `${hop}: ${probeName(result.target)}, from ${result.origin.label}`;
  return measuredEvidence(source, link, field, resultText(result), "passed");
}

/** A sentence for each way in which connections failed, on the lane that matters most among the breaks. */
export function failedConnection(path: LinkPath, breaks: NonEmpty<Break>): string {
  const { lane } = breaks[0].route;
  const byOutcome = groupBy(
    breaks.filter(({ route }) => route.lane === lane),
    ({ result }) => result.outcome,
  );
  const sentences = [...byOutcome].map(([outcome, alike]) => {
    const sockets = unique(alike.map(({ result: { target } }) => hostPort(target.host, target.port)));
    return `A connection to the ${PORT_WORDS[lane]} of ${asCode(targetLabel(path))} at ${listedAsCode(sockets, 3)} ${OUTCOME_WORDS[outcome]}.`;
  });
  return sentences.join(" ");
}

export function placesOf(path: LinkPath, breaks: Break[]): Place[] {
  return breaks.map(({ route, into }) => onRoute(path, route, into));
}
