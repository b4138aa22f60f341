// What the rules that rest on a failed probe share.
import { unique } from "../collections";
import { LINK_PORT_FIELD } from "../linkerd/link";
import { hostPort } from "../net/ports";
import { OUTCOME_WORDS } from "../probes/words";
import type { Evidence } from "../report/schema";
import { listed } from "../text";
import type { LinkPath } from "../trace/types";
import { evidence, PORT_WORDS, type FailedProbe } from "./rule";

export function probeEvidence({ source, link }: LinkPath, { route, result }: FailedProbe): Evidence {
  const { target, outcome, detail, origin } = result;
  const what = target.type === "handshake" ? "TLS handshake with" : "HTTP GET of";
  return evidence(
    source,
    link,
    route.lane === "api" ? "spec.clusterCredentialsSecret" : LINK_PORT_FIELD[route.lane],
    `${what} ${hostPort(target.host, target.port)} from ${origin.label} ${OUTCOME_WORDS[outcome]}: ${detail}`,
    target.type === "handshake" ? `a certificate for ${target.identity ?? "the gateway"}` : "200",
  );
}

/** "the data port (10.0.0.1:31500)", for the lane that matters most among the failures. */
export function failedPort(failures: [FailedProbe, ...FailedProbe[]]): string {
  const { lane } = failures[0].route;
  const sockets = failures
    .filter(({ route }) => route.lane === lane)
    .map(({ result: { target } }) => hostPort(target.host, target.port));
  return `${PORT_WORDS[lane]} at ${listed(unique(sockets), 3)}`;
}
