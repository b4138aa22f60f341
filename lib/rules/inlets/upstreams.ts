// What only inlets can get wrong about its upstreams, and how they are corrected.
import { uniqueBy, type NonEmpty } from "../../collections";
import { allRoutes } from "../../evidence/checkpoints";
import {
  allowNamedUpstreams,
  editCommandLine,
  forwardAsTcp,
  OPERATOR_REWRITES,
  TUNNEL_RESTART_DISTURBS,
} from "../../fixes/inlets";
import { describe, fix, inquiry } from "../../fixes/steps";
import type { Gateway } from "../../linkerd/gateway";
import { rightUpstream } from "../../trace/dial/direct-way";
import type { TunnelClient } from "../../trace/flavours/inlets/tunnel-end";
import { controlledLeg } from "../../trace/relays/relay";
import type { LinkPath } from "../../trace/types";
import { subjectOf } from "../shared/evidence";
import { effectIn, settingEvidence, type Passage } from "../shared/passages";
import { onRoute } from "../shared/places";
import type { Fault } from "../shared/rule";
import { byClient, deniesOwnUpstream, flagEvidence, hasInletsClient, type ClientPassage } from "./passages";
import { asCode } from "../../text";

export function redirectClient(gateway: Gateway, passages: NonEmpty<ClientPassage>): Pick<Fault, "evidence" | "fixes"> {
  const { client } = passages[0].tunnel;
  const upstreams = uniqueBy(passages, ({ lane }) => lane).flatMap(({ lane, forward, tunnel }) => {
    const right = rightUpstream(gateway, lane);
    if (!right || forward?.listen === undefined) return [];
    const proof = settingEvidence(forward.setting, forward.redirect({ ...right, service: gateway.service }));
    return [{ ...right, listen: forward.listen, replaces: tunnel.forward, proof }];
  });
  const changes = forwardAsTcp(client, upstreams);
  const title = "Point the tunnel to the gateway's Service";
  const advice = client.operator
    ? OPERATOR_REWRITES
    : "Compare the client's upstream with the gateway's Service and ports.";
  return {
    evidence: upstreams.map(({ proof }) => proof),
    fixes: [
      changes
        ? fix(title, TUNNEL_RESTART_DISTURBS, [editCommandLine(client, "Fix the client's upstream.", changes)])
        : inquiry(title, [describe(client.cluster, advice, client.workload)]),
    ],
  };
}

function deniedUpstream(path: LinkPath, client: TunnelClient, passages: ClientPassage[]): Fault {
  return {
    subject: `${subjectOf(client.cluster, client.workload)}/strict-forwarding`,
    effect: effectIn(passages),
    places: allRoutes(path)
      .filter((route) => controlledLeg(route)?.last.host === client)
      .map((route) => onRoute(path, route, route.lane === "api" ? "service" : "gateway")),
    summary: `Tunnel client ${asCode(client.workload.name)} denies its own upstream, because strict forwarding is on.`,
    explanation:
      "This fork of inlets misreads a `tcp:` target that is a host name. The client logs `Access denied` and exits, which takes every port down.",
    evidence: [flagEvidence(client, ["--strict-forwarding"], "true", "false")],
    fixes: [
      fix(
        "Turn off strict forwarding",
        `${TUNNEL_RESTART_DISTURBS} The server can then ask the client to connect to any address.`,
        [editCommandLine(client, "Let the client connect to its `tcp:` upstreams.", [allowNamedUpstreams(client)])],
      ),
    ],
  };
}

export function deniedUpstreams(path: LinkPath, passages: Passage[]): Fault[] {
  const denied = passages.filter(hasInletsClient).filter((passage) => !passage.isAstray && deniesOwnUpstream(passage));
  return byClient(denied).map(([client, own]) => deniedUpstream(path, client, own));
}
