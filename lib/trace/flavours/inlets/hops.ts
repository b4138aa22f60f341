// Draws an inlets tunnel as hops.
import { podIps } from "../../../cluster/pods";
import { exposedServices } from "../../../cluster/services";
import type { ClusterView } from "../../../cluster/view";
import { present } from "../../../collections";
import type { Gateway } from "../../../linkerd/gateway";
import type { Hop } from "../../../model/report";
import { hostOf } from "../../dial/addresses";
import type { Dial, LinkEnds } from "../../dial/dial";
import { apiServerHop, apiService, gatewayHop, targetLabel } from "../../dial/far-end";
import { hop } from "../../dial/hop";
import { exposureHop, frontHop } from "../../relays/entrances";
import { EDITION_NAMES } from "./config";
import type { InletsTunnel } from "./find-tunnel";

function serverHop(
  { server, listenPort, forward, client, pairedBy, vm }: InletsTunnel,
  dial: Dial,
  { target }: LinkEnds,
): Hop {
  const note = forward?.mode === "http" ? "as HTTP" : forward && "as raw TCP";
  const out: [string | undefined, number | undefined] = [client?.config.url?.host, client?.config.url?.port];
  if (server) {
    return hop("tunnel-server", {
      cluster: server.cluster,
      object: server.workload,
      in: [server.pods.flatMap(podIps)[0], listenPort],
      out,
      note,
    });
  }
  if (vm) {
    return hop("tunnel-server", {
      cluster: target,
      object: vm,
      in: [hostOf(dial), listenPort],
      out,
      note: "the inlets operator's VM, outside the cluster",
      unresolved: pairedBy === "ports" ? "The inlets operator's VM has no address to compare with this one" : undefined,
    });
  }
  return hop("tunnel-server", {
    title: dial.entry,
    in: [hostOf(dial), listenPort],
    out,
    note,
    unresolved: pairedBy === "ports" ? "This address matches the tunnel only by its port" : undefined,
  });
}

/** An Ingress names no port. Its controller has the usual two, or others that a Service publishes. */
function isPublished(cluster: ClusterView, port: number): boolean {
  return (
    [80, 443].includes(port) ||
    exposedServices(cluster).some(({ spec }) => spec.ports.some((one) => one.port === port || one.nodePort === port))
  );
}

function ingressHop({ channel, client }: InletsTunnel): Hop | undefined {
  if (!channel || !(channel.ingress ?? channel.router)) return undefined;
  const url = client?.config.url;
  return hop("ingress", {
    cluster: channel.server.cluster,
    object: channel.ingress ?? channel.service,
    in: [url?.host, url?.port],
    note: channel.router ? `control channel, through ${channel.router.workload.name}` : "control channel",
    unresolved:
      url && !isPublished(channel.server.cluster, url.port)
        ? `No listener was found on port ${url.port} of the client's URL`
        : undefined,
  });
}

function whyClientUnresolved({ client, forward, upstream, pairedBy, server }: InletsTunnel): string | undefined {
  if (client?.config.forwards === undefined) return "The client's upstreams come from a Secret or a shell";
  if (!forward) return "The client does not forward this port";
  if (!upstream) return `Upstream ${forward.host} matches no object that was read`;
  return pairedBy === "ports" && server ? "The client's URL could not be traced to this server" : undefined;
}

function clientHop(ends: LinkEnds, tunnel: InletsTunnel): Hop {
  const { client, forward, listenPort } = tunnel;
  if (!client) {
    const unresolved = ends.target?.hasRead("Pod")
      ? "No client of this server was found"
      : `The pods of ${targetLabel(ends)} were not read`;
    return hop("tunnel-client", { cluster: targetLabel(ends), title: "tunnel client", unresolved });
  }
  return hop("tunnel-client", {
    cluster: client.cluster,
    object: client.workload,
    in: [client.pods.flatMap(podIps)[0], listenPort],
    out: [forward?.host, forward?.port],
    note: client.operator ? "inlets operator" : EDITION_NAMES[client.config.edition],
    unresolved: whyClientUnresolved(tunnel),
  });
}

export function tunnelHops(ends: LinkEnds, dial: Dial, tunnel: InletsTunnel, gateway: Gateway | undefined): Hop[] {
  const { exposure, front, forward, upstream } = tunnel;
  const reachesApi = upstream !== undefined && upstream === apiService(ends);
  const hops = [
    exposure && exposureHop(front?.cluster, exposure, dial),
    front && frontHop(front, dial),
    serverHop(tunnel, dial, ends),
    ingressHop(tunnel),
    clientHop(ends, tunnel),
    dial.lane === "api"
      ? apiServerHop(
          ends,
          forward?.host,
          forward?.port,
          reachesApi ? undefined : "The tunnel could not be traced this far",
        )
      : gatewayHop(ends, dial.lane, gateway),
  ];
  return hops.filter(present);
}
