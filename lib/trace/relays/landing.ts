// Whether a relay's upstream is the gateway.
import { selectedPods } from "../../cluster/pods";
import type { ClusterView } from "../../cluster/view";
import { parseServiceName, resolveService } from "../../linkerd/dns";
import { gatewayBehind, type Gateway, type GatewayLane } from "../../linkerd/gateway";
import { PROXY_CONTAINER } from "../../model/linkerd-keys";
import { refOf, type Service } from "../../model/objects";
import type { Hop } from "../../model/report";
import { canonicalHost, isIp } from "../../net/ip";
import { hostPort } from "../../net/ports";
import type { Dial, LinkEnds } from "../dial/dial";
import { directWay, rightUpstream } from "../dial/direct-way";
import type { GatewayTarget, Relay, RelayEnd, RelayForward, Upstream } from "./relay";

export function serviceUpstream(namespace: string, name: string, port: number | string): Upstream {
  const number = typeof port === "string" && /^\d+$/.test(port) ? Number(port) : port;
  return { host: `${name}.${namespace}.svc`, port: number, isReference: true };
}

export function upstreamText(to: Upstream | string): string | undefined {
  return typeof to === "string" ? undefined : `${hostPort(to.host, undefined)}:${to.port}`;
}

export function namespaceOf({ object }: RelayEnd): string {
  return object ? refOf(object).namespace : "";
}

export function serviceAt(end: RelayEnd, { host }: Upstream): Service | undefined {
  return end.cluster && resolveService(end.cluster, host, namespaceOf(end));
}

export function portAt(service: Service | undefined, { port }: Upstream): number | undefined {
  return typeof port === "number" ? port : service?.spec.ports.find(({ name }) => name === port)?.port;
}

export function onwardDial(lane: Dial["lane"], host: string, port: number): Dial {
  const entry = canonicalHost(host);
  return { lane, entry, ip: isIp(entry) ? entry : undefined, port };
}

export interface Landing {
  gateway: Gateway;
  port: number | undefined;
  /** The same host, with the port that this lane has there. */
  right: GatewayTarget | undefined;
  /** The balancer or NodePort between. */
  hops: Hop[];
}

export function landingOf(
  ends: LinkEnds,
  end: RelayEnd,
  to: Upstream | string,
  lane: GatewayLane,
): Landing | undefined {
  if (typeof to === "string") return undefined;
  const service = serviceAt(end, to);
  const port = portAt(service, to);
  const landing = (gateway: Gateway, expected: number | undefined, hops: Hop[]): Landing => {
    const right = expected === undefined ? undefined : { service: gateway.service, host: to.host, port: expected };
    return { gateway, port, right, hops };
  };
  if (service) {
    const gateway = ends.target && end.cluster === ends.target ? gatewayBehind(ends.target, service) : undefined;
    return gateway && landing(gateway, rightUpstream(gateway, lane)?.port, []);
  }
  const { arrival, hops = [] } = (port !== undefined && directWay(ends, onwardDial(lane, to.host, port))) || {};
  return arrival && !arrival.heldBy
    ? landing(
        arrival.gateway,
        arrival.expectedPort,
        hops.filter(({ id }) => id !== "gateway"),
      )
    : undefined;
}

export function lastEndOf({ entry, exit }: Relay, forward: RelayForward | undefined): RelayEnd {
  return forward?.exit ?? exit ?? entry;
}

/** The forwards that end on this lane's port of the gateway. */
export function forwardsToLane(ends: LinkEnds, relay: Relay, lane: GatewayLane): RelayForward[] {
  return relay.forwards.filter((forward) => {
    const landing = landingOf(ends, lastEndOf(relay, forward), forward.to, lane);
    return landing?.right !== undefined && landing.port === landing.right.port;
  });
}

export function servesGateway(ends: LinkEnds, relay: Relay): boolean {
  return relay.forwards.some((forward) => landingOf(ends, lastEndOf(relay, forward), forward.to, "traffic"));
}

export function namesAbsentService(cluster: ClusterView, host: string, fromNamespace: string): boolean {
  const named = parseServiceName(cluster, host, fromNamespace);
  if (!named || cluster.isRendered || cluster.get("Service", named.namespace, named.name)) return false;
  // A name that only looks like a Service's is judged when its namespace exists.
  if (cluster.get("Namespace", "", named.namespace)) return cluster.provesAbsence("Service", named.namespace);
  return (
    named.certain && (cluster.lacksNamespace(named.namespace) || cluster.provesAbsence("Service", named.namespace))
  );
}

const MAY_RELAY = /envoy|proxy|nginx|traefik|caddy|gateway|tunnel|relay|socat|inlets|frp|chisel|rathole|ssh/;

/** Whether a Service's pods were read, and are no proxy that could pass the stream on. */
export function isDeadEnd(cluster: ClusterView, service: Service): boolean {
  const containers = selectedPods(cluster, service).flatMap(({ spec }) => spec.containers);
  return (
    containers.length > 0 && !containers.some(({ name, image }) => name !== PROXY_CONTAINER && MAY_RELAY.test(image))
  );
}
