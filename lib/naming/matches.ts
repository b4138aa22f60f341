// What a pasted name stands for in a report.
import { unique } from "../collections";
import type { ExportReport, Hop, LinkReport, MirrorReport, Report } from "../model/report";
import { canonicalHost } from "../net/ip";
import { linkIdsOf } from "../verdict/end-to-end";
import type { PastedName } from "./pasted-name";

type Parts = Pick<Report, "links" | "mirrors" | "unmirrored">;

export interface Match {
  /** NAMESPACE/NAME, or the address. */
  name: string;
  mirrors: MirrorReport[];
  unmirrored: ExportReport[];
  /** Only for a gateway's address. */
  links: LinkReport[];
  /** A port that comes with the name must be one of the mirrors'. A split Service and a gateway have their own. */
  hasMirrorPorts: boolean;
}

/** Its hops name the export only where the far side is read. */
function isMirrorOf(exportName: string, mirror: MirrorReport, targets: Map<string | null, string>): boolean {
  return (
    mirror.name === `${exportName}-${targets.get(mirror.linkId) ?? "federated"}` ||
    mirror.hops.some(({ kind, object }) => kind === "service" && object?.name === exportName)
  );
}

/**
 * In each namespace: the mirror of that name. Failing that, the mirrors behind a split Service, or else those of an
 * export; and an export with no mirror, by either of its names.
 */
function serviceMatches({ links, mirrors, unmirrored }: Parts, wanted: NonNullable<PastedName["service"]>): Match[] {
  const { name } = wanted;
  const targets = new Map(links.map(({ id, target }) => [id, target.name]));
  const splitsOf = ({ reachedThrough }: MirrorReport): string[] =>
    reachedThrough.flatMap(({ service }) => (service?.name === name ? service.namespace : []));
  const own = mirrors.filter((mirror) => mirror.name === name);
  const behind = mirrors.filter((mirror) => splitsOf(mirror).length > 0);
  const missing = unmirrored.filter((one) => one.name === name || one.mirror.name === name);
  const ofExport = mirrors.filter((mirror) => isMirrorOf(name, mirror, targets));
  const namespaces = [...own, ...missing, ...ofExport].map(({ namespace }) => namespace);
  return unique([...namespaces, ...behind.flatMap(splitsOf)])
    .filter((namespace) => namespace === (wanted.namespace ?? namespace))
    .sort()
    .map((namespace) => {
      const isHere = (one: { namespace: string }): boolean => one.namespace === namespace;
      const match = { name: `${namespace}/${name}`, unmirrored: [], links: [], hasMirrorPorts: true };
      if (own.some(isHere)) return { ...match, mirrors: own.filter(isHere) };
      const split = behind.filter((mirror) => splitsOf(mirror).includes(namespace));
      const found = split.length > 0 ? split : ofExport.filter(isHere);
      return { ...match, mirrors: found, unmirrored: missing.filter(isHere), hasMirrorPorts: split.length === 0 };
    });
}

function addressMatches({ links, mirrors, unmirrored }: Parts, host: string, port: number | undefined): Match[] {
  const isHost = (address: string | null): boolean => address !== null && canonicalHost(address) === host;
  const own = mirrors.filter(({ hops }) => hops.some((hop) => hop.kind === "mirror" && isHost(hop.in.address)));
  if (own.length > 0) return [{ name: host, mirrors: own, unmirrored: [], links: [], hasMirrorPorts: true }];

  const hopsAt = ({ lanes, branches }: LinkReport): Hop[] =>
    [lanes.traffic, lanes.probe, ...branches]
      .flatMap((lane) => lane?.hops ?? [])
      .filter((hop) => isHost(hop.in.address));
  const atHost = links.filter(
    (link) => hopsAt(link).length > 0 || link.branches.some(({ address }) => isHost(address)),
  );
  // Tunnels to several clusters can share an address.
  const atPort = atHost.filter((link) => hopsAt(link).some((hop) => hop.in.port === port));
  const found = atPort.length > 0 ? atPort : atHost;
  if (found.length === 0) return [];
  const isFound = (linkId: string): boolean => found.some(({ id }) => id === linkId);
  return [
    {
      name: host,
      mirrors: mirrors.filter((mirror) => linkIdsOf(mirror).some(isFound)),
      unmirrored: unmirrored.filter(({ linkId }) => isFound(linkId)),
      links: found,
      hasMirrorPorts: false,
    },
  ];
}

/** A name without a namespace has one match for each namespace that uses it. */
export function matchesOf(parts: Parts, { service, host, port }: PastedName): Match[] {
  const named = service ? serviceMatches(parts, service) : [];
  return named.length > 0 || host === undefined ? named : addressMatches(parts, host, port);
}
