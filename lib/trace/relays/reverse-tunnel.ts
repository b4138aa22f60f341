// What frp, chisel and rathole share: a client beside the gateway dials a server, which then listens for it.
import { only } from "../../collections";
import { isBehind, isDown, type Workload } from "../../linkerd/workloads";
import type { RelayFile } from "../../model/relay-file";
import type { HostPort } from "../../net/ports";
import { namesOf } from "../dial/addresses";
import type { Dial, LinkEnds } from "../dial/dial";
import { intendedGateway, targetLabel } from "../dial/far-end";
import { approachesTo } from "./approaches";
import { servesGateway } from "./landing";
import { endIn, neighbourGap, type Process } from "./processes";
import type { Flavour, Relay, Routes } from "./relay";

export interface ReverseClient extends Routes {
  host: Workload;
  url: HostPort | undefined;
}

interface ReverseTunnel {
  product: string;
  serverIn: (host: Workload) => Process | undefined;
  /** The target's clients, with what each would carry for this server, or for one outside. */
  clients: (ends: LinkEnds, server: Process | undefined) => ReverseClient[];
}

export function serverOf({ server }: RelayFile): HostPort | undefined {
  return server?.host !== undefined && server.port !== undefined ? { host: server.host, port: server.port } : undefined;
}

export function leadsTo({ clusters }: LinkEnds, url: HostPort | undefined, host: Workload): boolean {
  return approachesTo(clusters, url).some(
    ({ cluster, service }) => cluster === host.cluster && isBehind(host, service),
  );
}

function joined(ends: LinkEnds, base: Pick<Relay, "product" | "entry" | "listen">, clients: ReverseClient[]): Relay {
  const through = (client: ReverseClient): Relay => ({ ...base, ...client, exit: endIn(client.host) });
  const upFirst = clients.toSorted((a, b) => Number(isDown(a.host)) - Number(isDown(b.host)));
  const serving = upFirst.find((client) => servesGateway(ends, through(client)));
  const main = serving ?? upFirst[0];
  const unread = upFirst.find(({ gap }) => gap)?.gap;
  return {
    ...base,
    exit: main ? endIn(main.host) : { title: `${base.product} client` },
    forwards: upFirst.flatMap(({ forwards, host }) => forwards.map((forward) => ({ ...forward, exit: endIn(host) }))),
    // A client that has nothing to do with the gateway does not show that no other carries the port.
    gap: unread ?? (serving ? undefined : `No client for this port was found in ${targetLabel(ends)}`),
    opening: main?.opening,
    client: serving && {
      url: serving.url,
      pods: clients.filter((client) => servesGateway(ends, through(client))).flatMap(({ host }) => host.pods).length,
    },
  };
}

function needsRelay(ends: LinkEnds): boolean {
  const gateway = intendedGateway(ends);
  return gateway !== undefined && (gateway.service.spec.type ?? "ClusterIP") === "ClusterIP";
}

export function reverseTunnel({ product, serverIn, clients }: ReverseTunnel): Required<Pick<Flavour, "behind" | "at">> {
  const isAstray = (ends: LinkEnds, { url }: ReverseClient): boolean => approachesTo(ends.clusters, url).length === 0;
  return {
    behind: (ends, { host, podPort }) => {
      const server = host && serverIn(host);
      if (!server) return undefined;
      const base = { product, entry: endIn(host), listen: podPort };
      const all = clients(ends, server);
      const paired = all.filter(({ url }) => leadsTo(ends, url, host));
      const fitting = all.filter(
        (one) => isAstray(ends, one) && (one.gap ?? servesGateway(ends, joined(ends, base, [one]))),
      );
      const guess = paired.length === 0 ? only(fitting) : undefined;
      const relay = joined(ends, base, guess ? [guess] : paired);
      return { ...relay, isGuessed: guess !== undefined, gap: relay.gap ?? neighbourGap(host, server.program) };
    },
    at: (ends: LinkEnds, dial: Dial) => {
      const all = clients(ends, undefined);
      if (all.length === 0) return undefined;
      const base = { product, entry: { title: dial.entry }, listen: dial.port };
      const claimsPort = ({ forwards }: Routes): boolean => forwards.some(({ listen }) => listen === dial.port);
      const paired = all.filter(({ url }) => url && namesOf(dial).includes(url.host));
      const relay = joined(ends, base, paired);
      // The same machine may forward the gateway by other means, beside a tunnel for something else.
      if (paired.some(({ gap }) => gap) || claimsPort(relay) || servesGateway(ends, relay)) return relay;
      // The server may be dialled by another of its names, or its address may be hidden.
      const fits = (one: ReverseClient): boolean =>
        one.url ? claimsPort(one) && servesGateway(ends, joined(ends, base, [one])) : needsRelay(ends);
      const guess = dial.lane === "api" ? undefined : only(all.filter((one) => isAstray(ends, one) && fits(one)));
      return guess && { ...joined(ends, base, [guess]), isGuessed: true };
    },
  };
}
