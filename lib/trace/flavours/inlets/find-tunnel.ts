// Follows one port through a tunnel: which server takes it, which client claims it, and where that sends it.
import { podIps } from "../../../cluster/pods";
import {
  exposuresAt,
  isHeadless,
  publishedAddresses,
  targetPortOf,
  tcpPorts,
  type Exposure,
} from "../../../cluster/services";
import { only, present } from "../../../collections";
import { resolveService } from "../../../linkerd/dns";
import { gatewayBehind, gatewaysOf } from "../../../linkerd/gateway";
import { gatewayTunnels, isVmDown, vmAddress } from "../../../linkerd/inlets-operator";
import { isDown } from "../../../linkerd/workloads";
import { qualifiedName, type Service, type Tunnel } from "../../../model/objects";
import { namesOf } from "../../dial/addresses";
import type { Arrival, Dial, LinkEnds } from "../../dial/dial";
import type { Front } from "../../relays/relay";
import type { Forward } from "./config";
import { serverBehind, tunnelClients, tunnelServers } from "./ends";
import { controlChannels, type ControlChannel } from "./pairing";
import type { TunnelClient, TunnelServer } from "./tunnel-end";

/** One port's way through an inlets tunnel. */
export interface InletsTunnel {
  front?: Front;
  /** The balancer or NodePort before that Service. */
  exposure?: Exposure;
  /** Undefined when the server runs outside the clusters read. */
  server?: TunnelServer;
  /** The inlets operator's Tunnel, whose VM is the server. */
  vm?: Tunnel;
  /** The port on the server. */
  listenPort: number | undefined;
  client?: TunnelClient;
  channel?: ControlChannel;
  /** By `address` the client's URL leads to the server; by `ports` it is merely the one client that fits. */
  pairedBy?: "address" | "ports";
  forward?: Forward;
  /** The Service that the forward's upstream names. */
  upstream?: Service;
}

export function upstreamService({ cluster, workload }: TunnelClient, { host }: Forward): Service | undefined {
  return (
    resolveService(cluster, host, workload.namespace) ??
    gatewaysOf(cluster).find(({ service }) => publishedAddresses(service).includes(host))?.service
  );
}

export function forwardsToGateway(client: TunnelClient): boolean {
  return (client.config.forwards ?? []).some((forward) => {
    const service = upstreamService(client, forward);
    return service !== undefined && gatewayBehind(client.cluster, service) !== undefined;
  });
}

function forwardFor(client: TunnelClient, dial: Dial, { server, listenPort }: InletsTunnel): Forward | undefined {
  const forwards = client.config.forwards ?? [];
  const http = forwards.filter(({ mode }) => mode === "http");
  const toLanePort = http.find((forward) => {
    const service = upstreamService(client, forward);
    return (
      dial.lane !== "api" && service && gatewayBehind(client.cluster, service)?.ports[dial.lane]?.port === forward.port
    );
  });
  // The server binds its HTTP port at start, so no tcp: upstream can claim that one.
  if (server && listenPort !== undefined && listenPort === server.config.httpPort) return toLanePort ?? http[0];
  const tcp = forwards.find(({ mode, listen }) => mode === "tcp" && listen === listenPort);
  return tcp ?? (server ? undefined : toLanePort);
}

interface Candidate {
  client: TunnelClient;
  channel?: ControlChannel;
}

function withClient(
  tunnel: InletsTunnel,
  dial: Dial,
  candidates: Candidate[],
  pairedBy: InletsTunnel["pairedBy"],
): InletsTunnel {
  const offers = candidates.map((one) => ({ ...one, forward: forwardFor(one.client, dial, tunnel) }));
  const chosen =
    offers.find(({ forward, client }) => forward && !isDown(client)) ??
    offers.find(({ forward }) => forward) ??
    offers.find(({ client }) => client.config.forwards === undefined) ??
    offers.find(({ client }) => forwardsToGateway(client)) ??
    offers[0];
  if (!chosen) return tunnel;
  return { ...tunnel, ...chosen, pairedBy, upstream: chosen.forward && upstreamService(chosen.client, chosen.forward) };
}

function clientsOf({ clusters, target }: LinkEnds): { client: TunnelClient; channels: ControlChannel[] }[] {
  return (target ? tunnelClients(target) : []).map((client) => ({
    client,
    channels: controlChannels(clusters, client),
  }));
}

function unpairedGatewayClients(ends: LinkEnds): Candidate[] {
  return clientsOf(ends).filter(({ client, channels }) => channels.length === 0 && forwardsToGateway(client));
}

/** An uplink client is another server's if its URL names one, unless that one is known not to exist. */
function mayBelongTo({ config }: TunnelClient, { cluster, workload }: TunnelServer): boolean {
  if (config.tunnelName === undefined || config.tunnelName === qualifiedName(workload)) return true;
  const [namespace = "", name = ""] = config.tunnelName.split("/");
  return cluster.provesAbsence("Service", namespace) && !cluster.get("Service", namespace, name);
}

function fromServer(ends: LinkEnds, dial: Dial, tunnel: InletsTunnel & { server: TunnelServer }): InletsTunnel {
  const byAddress = clientsOf(ends).flatMap(({ client, channels }) => {
    const channel = channels.find(({ server }) => server === tunnel.server);
    return channel ? [{ client, channel }] : [];
  });
  if (byAddress.length > 0) return withClient(tunnel, dial, byAddress, "address");
  const fitting = unpairedGatewayClients(ends).filter(
    ({ client }) => client.config.edition === tunnel.server.config.edition && mayBelongTo(client, tunnel.server),
  );
  return withClient(tunnel, dial, [only(fitting)].filter(present), "ports");
}

/** A server in the calling cluster, dialled by its Service or its pod. */
function tunnelInSource(ends: LinkEnds, dial: Dial, service: Service | undefined): InletsTunnel | undefined {
  const cluster = ends.source;
  const server = service
    ? serverBehind(cluster, service)
    : tunnelServers(cluster).find(({ pods }) => pods.flatMap(podIps).some((ip) => ip === dial.ip));
  if (!server) return undefined;
  if (!service || isHeadless(service)) {
    return fromServer(ends, dial, {
      server,
      listenPort: dial.port,
      front: service && { cluster, service, port: undefined },
    });
  }
  const port = tcpPorts(service).find((one) => one.port === dial.port);
  return fromServer(ends, dial, {
    server,
    listenPort: port && targetPortOf(port, server.spec),
    front: { cluster, service, port },
  });
}

/** A server in any cluster that was read, dialled by a balancer or a NodePort. */
function tunnelBehindExposure(ends: LinkEnds, dial: Dial): InletsTunnel | undefined {
  for (const cluster of ends.clusters) {
    for (const exposure of exposuresAt(cluster, namesOf(dial), dial.port)) {
      const { service, port } = exposure;
      const server = serverBehind(cluster, service);
      if (!server) continue;
      const tunnel = { server, listenPort: targetPortOf(port, server.spec), front: { cluster, service, port } };
      return fromServer(ends, dial, { ...tunnel, exposure });
    }
  }
  return undefined;
}

/** The operator's VM, known by its Tunnel. */
function tunnelToVm(ends: LinkEnds, dial: Dial): InletsTunnel | undefined {
  const vm =
    ends.target && gatewayTunnels(ends.target).find((one) => namesOf(dial).some((host) => host === vmAddress(one)));
  const clients = vm ? clientsOf(ends).filter(({ client }) => client.operator?.tunnel === vm) : [];
  const tunnel = vm && withClient({ vm, listenPort: dial.port, pairedBy: "address" }, dial, clients, "address");
  return dial.lane === "api" && !tunnel?.forward ? undefined : tunnel;
}

/** While the gateway's VM is being made it has no address, so an unexplained one was most likely its predecessor's. */
function tunnelToAwaitedVm({ target }: LinkEnds, dial: Dial): InletsTunnel | undefined {
  const vm = target && only(gatewayTunnels(target));
  const isAwaited = vm && isVmDown(target, vm) && dial.lane !== "api";
  return isAwaited ? { vm, listenPort: dial.port, pairedBy: "ports" } : undefined;
}

/** A server outside the clusters, known by a client whose URL has the dialled host. */
function tunnelOutside(ends: LinkEnds, dial: Dial): InletsTunnel | undefined {
  const hosts = namesOf(dial);
  const clients = clientsOf(ends).filter(
    ({ client: { config, operator }, channels }) =>
      channels.length === 0 && config.url && hosts.includes(vmAddress(operator?.tunnel) ?? config.url.host),
  );
  const tunnel = withClient({ listenPort: dial.port }, dial, clients, "address");
  // The same machine may forward the gateway by other means, beside a tunnel for something else.
  const isOurs =
    tunnel.client &&
    (tunnel.forward !== undefined || !tunnel.client.config.forwards || forwardsToGateway(tunnel.client));
  return isOurs ? tunnel : undefined;
}

/** A server outside that is dialled by another of its names: one client forwards exactly this port. */
function tunnelOutsideByPorts(ends: LinkEnds, dial: Dial): InletsTunnel | undefined {
  const claiming = unpairedGatewayClients(ends)
    // The operator's VM has one IP, so another is not a second name for it.
    .filter(({ client }) => !client.operator || dial.ip === undefined)
    .filter(({ client }) => client.config.forwards?.some(({ listen }) => listen === dial.port));
  const candidate = only(claiming);
  return candidate && withClient({ listenPort: dial.port }, dial, [candidate], "ports");
}

export function findTunnel(ends: LinkEnds, dial: Dial, local?: Service, arrival?: Arrival): InletsTunnel | undefined {
  const inCluster = tunnelInSource(ends, dial, local) ?? (local ? undefined : tunnelBehindExposure(ends, dial));
  if (inCluster ?? local) return inCluster;
  const outside = tunnelToVm(ends, dial) ?? tunnelOutside(ends, dial);
  if (!arrival) return outside ?? tunnelToAwaitedVm(ends, dial) ?? tunnelOutsideByPorts(ends, dial);
  // The inlets operator publishes its VM's address on the gateway's Service, so that claim may be the tunnel's.
  const isOnVm = (outside?.vm ?? outside?.client?.operator) && arrival.expectedPort === dial.port;
  return (outside?.forward ?? isOnVm) ? outside : undefined;
}
