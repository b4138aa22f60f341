// What the tunnel rules share: a Link's tunnelled routes, grouped by the client that carries them.
import { groupBy, type NonEmpty } from "../../collections";
import { editLink } from "../../fixes/link";
import type { Edit } from "../../fixes/steps";
import { isDeniedAsStrict } from "../../fixes/inlets";
import type { GatewayLane } from "../../linkerd/gateway";
import type { Evidence } from "../../model/report";
import { lastFlag } from "../../trace/flavours/inlets/config";
import type { TunnelClient, TunnelEnd } from "../../trace/flavours/inlets/ends";
import type { LinkPath, Route, TunnelLeg } from "../../trace/types";
import { gatewayRoutes } from "../kit/places";
import { evidence, PORT_WORDS } from "../kit/evidence";

export type TunnelledRoute = Route & { lane: GatewayLane; tunnel: TunnelLeg & { client: TunnelClient } };

function isTunnelled(route: Route): route is TunnelledRoute {
  return route.lane !== "api" && route.tunnel?.client !== undefined;
}

export function routesByClient(
  path: LinkPath,
  isFaulty: (route: TunnelledRoute) => boolean,
): [TunnelClient, NonEmpty<TunnelledRoute>][] {
  return [...groupBy(gatewayRoutes(path).filter(isTunnelled).filter(isFaulty), ({ tunnel }) => tunnel.client)];
}

/** The fork drops its whole tunnel, and exits, whenever it denies a connection. */
export function deniesOwnUpstream({ gateway, tunnel: { client, forward } }: TunnelledRoute): boolean {
  return gateway !== undefined && forward?.mode === "tcp" && isDeniedAsStrict(client, forward);
}

/** A fault in a client that was only matched by its ports may be in another tunnel altogether. */
export function certainty(routes: TunnelledRoute[]): "breaks" | "suspect" {
  return routes.every(({ tunnel }) => tunnel.pairedBy === "address") ? "breaks" : "suspect";
}

export function flagEvidence(
  end: TunnelEnd,
  names: [string, ...string[]],
  observed: string | undefined,
  expected: string,
): Evidence {
  const field = lastFlag(end.config.line, ...names)?.at.field ?? "args";
  return evidence(
    end.cluster,
    end.workload,
    `containers[${end.containerName}].${field} ${names[0]}`,
    observed,
    expected,
  );
}

export function dialInstead(path: LinkPath, { lane }: Route, port: number): Edit {
  return editLink(
    path,
    `Give the Link ${PORT_WORDS[lane]} ${port}.`,
    lane === "traffic" ? { gatewayPort: port } : { probePort: port },
  );
}
