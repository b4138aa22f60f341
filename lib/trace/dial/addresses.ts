// Works out which IPs the controller writes for a Link, without asking DNS.
import { backendsOf, endpointsOf } from "../../cluster/endpoints";
import { clusterIps, isHeadless } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import { only, present, unique, uniqueBy } from "../../collections";
import { parseServiceName, resolveService } from "../../linkerd/dns";
import { controllerOf } from "../../linkerd/link";
import { mirrorsOfLink, modeOf } from "../../linkerd/mirror";
import type { Link } from "../../model/objects";
import { canonicalHost, isHostName, isIp } from "../../net/ip";
import type { Address, DeadEntry } from "./dial";
import { asCode } from "../../text";

function whyDead(source: ClusterView, link: Link, entry: string): string | undefined {
  if (entry !== entry.trim()) return "contains a space, which the controller does not trim";
  if (isIp(entry)) return undefined;
  if (!isHostName(entry)) return "is neither an IP address nor a host name";
  const named = parseServiceName(source, entry, link.metadata.namespace);
  const isMissing =
    named?.certain &&
    source.provesAbsence("Service", named.namespace) &&
    !source.get("Service", named.namespace, named.name);
  return isMissing ? `names a Service that does not exist in ${asCode(source.name)}` : undefined;
}

/** Undefined for a name that only outside DNS knows. */
export function knownIps(source: ClusterView, link: Link, entry: string): readonly string[] | undefined {
  if (isIp(entry)) return [entry];
  const service = resolveService(source, entry, link.metadata.namespace);
  if (!service) return undefined;
  return isHeadless(service) ? backendsOf(source, service)?.ready.map(({ ip }) => ip) : clusterIps(service);
}

/** The IPs that the controller last wrote: its own answers from DNS. */
function writtenIps(source: ClusterView, link: Link): string[] {
  const holders = [
    controllerOf(source, link).probeService,
    ...mirrorsOfLink(source, link).filter((mirror) => modeOf(mirror) === "gateway"),
  ];
  for (const service of holders.filter(present)) {
    const { ready = [], notReady = [] } = endpointsOf(source, service) ?? {};
    if (ready.length + notReady.length > 0) return [...ready, ...notReady].map(({ ip }) => ip);
  }
  return [];
}

/** The data port that the controller last wrote. It leaves that in place when the Link's own is unusable. */
export function writtenPort(source: ClusterView, link: Link): number | undefined {
  const mirrors = mirrorsOfLink(source, link).filter((mirror) => modeOf(mirror) === "gateway");
  return only(unique(mirrors.flatMap((mirror) => endpointsOf(source, mirror)?.ports ?? [])));
}

export function addressesOf(source: ClusterView, link: Link): { addresses: Address[]; deadEntries: DeadEntry[] } {
  const judged = (link.spec.gatewayAddress ?? "")
    .split(",")
    .filter((entry) => entry !== "")
    .map((entry) => ({ entry, reason: whyDead(source, link, entry) }));
  const entries = judged
    .filter(({ reason }) => reason === undefined)
    .map(({ entry }) => canonicalHost(entry))
    .map((entry) => ({ entry, ips: knownIps(source, link, entry) }));

  // There is no telling which IP came from which outside name, so those names stand as one entry.
  const known = entries.filter(({ ips }) => ips !== undefined);
  const names = entries.filter(({ ips }) => ips === undefined).map(({ entry }) => entry);
  const resolved =
    names.length > 0 ? writtenIps(source, link).filter((ip) => !known.some(({ ips }) => ips?.includes(ip))) : [];
  const attributed = resolved.length > 0 ? [...known, { entry: names.join(","), ips: resolved }] : entries;
  const addresses = attributed.flatMap(({ entry, ips }): Address[] =>
    ips?.length ? ips.map((ip) => ({ entry, ip })) : [{ entry, ip: undefined }],
  );
  return {
    addresses: uniqueBy(addresses, hostOf),
    deadEntries: judged.flatMap(({ entry, reason }) => (reason === undefined ? [] : [{ entry, reason }])),
  };
}

/** What a caller really dials. */
export function hostOf({ entry, ip }: Address): string {
  return ip ?? entry;
}

export function namesIn(entry: string): string[] {
  return entry.split(",");
}

export function namesOf({ entry, ip }: Address): string[] {
  return ip === undefined ? namesIn(entry) : [...namesIn(entry), ip];
}
