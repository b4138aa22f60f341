// inlets as a flavour of relay: a client beside the gateway dials a server, which then listens for it.
import { selectedPods } from "../../../cluster/pods";
import { isHeadless } from "../../../cluster/services";
import type { NonEmpty } from "../../../collections";
import { gatewayBehind, gatewaysOf, type Gateway } from "../../../linkerd/gateway";
import { hostPort } from "../../../net/ports";
import type { Dial, LinkEnds } from "../../dial/dial";
import { rightUpstream } from "../../dial/direct-way";
import { namesAbsentService } from "../../relays/landing";
import { endIn } from "../../relays/processes";
import type { Flavour, Relay, RelayEnd, RelayForward, RelayLeg, Setting } from "../../relays/relay";
import { lastFlag, type Forward } from "./config";
import { findTunnel, type InletsTunnel } from "./find-tunnel";
import { tunnelHops } from "./hops";
import type { TunnelClient, TunnelEnd } from "./tunnel-end";
import { specHolder } from "../../../linkerd/workloads";
import { asCode } from "../../../text";

/** A leg of the common model, with what only inlets' own faults and fixes need. */
export interface InletsLeg extends RelayLeg {
  tunnel: InletsTunnel;
}

export function isInletsLeg<Leg extends RelayLeg>(leg: Leg): leg is Leg & InletsLeg {
  return "tunnel" in leg;
}

export function flagSetting(end: TunnelEnd, names: NonEmpty<string>, observed: string | undefined): Setting {
  const flag = lastFlag(end.config.line, ...names);
  const field = `containers[${end.containerName}].${flag?.at.field ?? "args"} ${flag?.name ?? names[0]}`;
  return {
    cluster: end.cluster,
    object: end.workload,
    readIn: specHolder(end),
    field,
    observed: flag ? observed : observed && `absent (default: ${observed})`,
  };
}

function asRelayForward(client: TunnelClient, { listen, mode, host, port }: Forward): RelayForward {
  return {
    listen,
    to: { host, port },
    isHttp: mode === "http",
    setting: flagSetting(client, ["--upstream", "-u"], hostPort(host, port)),
    redirect: (to) => ({
      expected: hostPort(to.host, to.port),
      wording: `forward to ${asCode(hostPort(to.host, to.port))}`,
    }),
  };
}

function endOf(end: TunnelEnd): RelayEnd {
  return { ...endIn(end), container: end.containerName, isManaged: !!(end.operator ?? end.uplink) };
}

function relayOf({ target }: LinkEnds, dial: Dial, tunnel: InletsTunnel): Relay & { exit: RelayEnd } {
  const { server, vm, client, channel, listenPort, pairedBy } = tunnel;
  const forwards = client?.config.forwards?.map((forward) => asRelayForward(client, forward));
  return {
    product: "inlets",
    entry: server ? endOf(server) : vm ? { cluster: target, object: vm } : { title: dial.entry },
    exit: client ? endOf(client) : { title: "tunnel client" },
    listen: listenPort,
    forwards: forwards ?? [],
    gap: forwards ? undefined : "The client's upstreams are unknown",
    isGuessed: pairedBy === "ports",
    control: { url: client?.config.url, passesIngress: !!channel?.ingress, isPaired: pairedBy === "address" },
  };
}

function missesGateway(
  { lane }: Dial,
  { client, forward, upstream }: InletsTunnel,
  gateway: Gateway | undefined,
): boolean {
  if (lane === "api" || !client || forward?.mode !== "tcp") return false;
  if (gateway) {
    const right = rightUpstream(gateway, lane);
    return right !== undefined && right.port !== forward.port;
  }
  const { cluster, workload } = client;
  if (!upstream) return namesAbsentService(cluster, forward.host, workload.namespace);
  // Without its pods, a Service beside the gateway's cannot be told from a second one for the gateway.
  const isBeside = gatewaysOf(cluster).some(
    ({ service }) => service.metadata.namespace === upstream.metadata.namespace,
  );
  return (
    !isBeside || selectedPods(cluster, upstream).length > 0 || cluster.provesAbsence("Pod", upstream.metadata.namespace)
  );
}

export const inlets: Flavour = {
  follow: (ends, dial, local, arrival) => {
    const tunnel = findTunnel(ends, dial, local, arrival);
    if (!tunnel) return undefined;
    const { front, exposure, server, client, forward, upstream, listenPort } = tunnel;
    const gateway = client && upstream && gatewayBehind(client.cluster, upstream);
    const relay = relayOf(ends, dial, tunnel);
    const isShut = (front && !front.port && !isHeadless(front.service)) || undefined;
    const next = dial.lane === "api" ? "service" : "gateway";
    const leg: InletsLeg = {
      relay,
      dial,
      tunnel,
      entrance: front && { cluster: front.cluster, front, exposure, isShut, host: server, podPort: listenPort },
      forward: client && forward && asRelayForward(client, forward),
      last: relay.exit,
      hopIds: { front: "tunnel-service", entry: "tunnel-server", last: "tunnel-client", next },
      landing: gateway && { gateway, port: forward?.port },
      isAstray: missesGateway(dial, tunnel, gateway),
    };
    return { relays: [leg], gateway, hops: tunnelHops(ends, dial, tunnel, gateway) };
  },
};
