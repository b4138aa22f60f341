// What the two rules about Linkerd policy share.
import { present, unique } from "../../collections";
import { memoize } from "../../memo";
import type { ClusterView } from "../../cluster/view";
import { DEFAULT_POLICY, DEFAULT_POLICY_ENV } from "../../model/linkerd-keys";
import type { Client, Denial } from "../../linkerd/policy";
import { proxyEnv, proxyIdentity } from "../../linkerd/proxy";
import type { Pod } from "../../model/objects";
import type { Evidence } from "../../model/report";
import { listed } from "../../text";
import type { Effect } from "./rule";
import { absent, annotationField, evidence } from "./evidence";

/** One way that a call can take: a client, and the policy's answer to it at one pod and port. */
export interface Attempt {
  client: Client;
  denial: Denial | undefined;
}

/** A caller's address is not known at the far end, where it may have been translated. With no caller in sight, anyone. */
export const clientsAmong = memoize((callers: Pod[]): Client[] =>
  callers.length > 0 ? unique(callers.map(proxyIdentity)).map((identity) => ({ identity })) : [{}],
);

export function effectOf(attempts: Attempt[]): Effect | undefined {
  const denials = attempts.map(({ denial }) => denial).filter(present);
  if (denials.length === 0) return undefined;
  if (!denials.every(({ isCertain }) => isCertain)) return "risk";
  return denials.length === attempts.length ? "breaks" : "degrades";
}

export function deniedIdentities(attempts: Attempt[]): string[] {
  return unique(attempts.filter(({ denial }) => denial).map(({ client }) => client.identity)).filter(present);
}

export function doubtOf({ isCertain, isByNetwork, server }: Denial): string {
  if (isCertain) return "";
  if (isByNetwork)
    return " The policy allows only some networks, and those include no pod or node on the path. Ignore this if NAT gives the calls an allowed address.";
  return ` A ${server ? "ServerAuthorization" : "Server"} that was not read may allow the calls.`;
}

export function denialEvidence(cluster: ClusterView, denial: Denial, identities: string[]): Evidence {
  const { server, pod, port, fallback } = denial;
  const whom = listed(identities, 3) || "any client";
  if (server) {
    const observed = `${String(server.spec.port)} (closed to ${whom}; accessPolicy: ${fallback})`;
    return evidence(cluster, server, "spec.port", observed, "opened to that client by an AuthorizationPolicy");
  }
  const expected = `a Server for port ${port} that authorizes ${whom}`;
  const annotated = pod.metadata.annotations?.[DEFAULT_POLICY];
  if (annotated === undefined && proxyEnv(pod, DEFAULT_POLICY_ENV) === fallback)
    return evidence(cluster, pod, `linkerd-proxy ${DEFAULT_POLICY_ENV}`, fallback, expected);
  const observed = annotated ?? absent(`the cluster's default is ${fallback}`);
  return evidence(cluster, pod, annotationField(DEFAULT_POLICY), observed, expected);
}
