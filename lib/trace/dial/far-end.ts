// The last hop of a Link's lanes: the gateway, or the target's API server.
import { backendsOf } from "../../cluster/endpoints";
import { clusterIps } from "../../cluster/services";
import { only, present } from "../../collections";
import { gatewayPodPort, gatewaysOf, type Gateway, type GatewayLane } from "../../linkerd/gateway";
import { targetNameOf } from "../../linkerd/link";
import { GATEWAY_IDENTITY, MULTICLUSTER_GATEWAY } from "../../model/linkerd-keys";
import type { Service } from "../../model/objects";
import type { Hop } from "../../model/report";
import { plural } from "../../text";
import type { LinkEnds } from "./dial";
import { hop } from "./hop";

export function targetLabel({ target, link }: LinkEnds): string {
  return target?.name ?? targetNameOf(link);
}

export function whyNotFound(ends: LinkEnds, what: string): string {
  return ends.target?.hasRead("Service") ? `${what} was not found` : `Cluster ${targetLabel(ends)} was not read`;
}

/** The gateway that a Link was made from, judged without its address. */
export function intendedGateway({ target, link }: LinkEnds): Gateway | undefined {
  const all = target ? gatewaysOf(target) : [];
  const annotated = (key: string, value: string | undefined): Gateway | undefined =>
    only(all.filter(({ service }) => value !== undefined && service.metadata.annotations?.[key] === value));
  return [
    only(all),
    annotated(GATEWAY_IDENTITY, link.spec.gatewayIdentity),
    annotated(MULTICLUSTER_GATEWAY, "true"),
  ].find(present);
}

export function gatewayHop(ends: LinkEnds, lane: GatewayLane, gateway = intendedGateway(ends)): Hop {
  if (!gateway) {
    return hop("gateway", {
      cluster: targetLabel(ends),
      title: "gateway",
      unresolved: whyNotFound(ends, "The gateway's Service"),
    });
  }
  const { cluster, service } = gateway;
  const backends = backendsOf(cluster, service);
  return hop("gateway", {
    cluster,
    object: service,
    in: [backends?.ready[0]?.ip ?? clusterIps(service)[0], gatewayPodPort(gateway, lane)],
    note: backends && `${plural(backends.ready.length, "pod")} ready`,
    unresolved: backends ? undefined : "The gateway's pods were not read",
  });
}

export function apiService({ target }: LinkEnds): Service | undefined {
  return target?.get("Service", "default", "kubernetes");
}

export function apiServerHop(
  ends: LinkEnds,
  host: string | undefined,
  port: number | undefined,
  unresolved?: string,
): Hop {
  return hop("service", {
    cluster: targetLabel(ends),
    object: apiService(ends),
    title: "API server",
    in: [host, port],
    unresolved,
  });
}
