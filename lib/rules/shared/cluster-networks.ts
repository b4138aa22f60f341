// What the two rules about clusterNetworks share: what becomes of calls to a mirror that a proxy does not look up.
import { groupBy, only } from "../../collections";
import { memoize } from "../../memo";
import { clusterIps, tcpPorts } from "../../cluster/services";
import { OPAQUE_PORTS } from "../../model/linkerd-keys";
import { defaultOpaquePorts, meshOf } from "../../linkerd/mesh";
import { profileNetworks, proxyVersion } from "../../linkerd/proxy";
import { hasChange, HTTP_ROUTED_BY_POLICY, TCP_ROUTED_BY_POLICY } from "../../linkerd/version";
import type { Pod, Service, ServicePort } from "../../model/objects";
import { inNetworks } from "../../net/ip";
import { listHasPort } from "../../net/ports";
import type { MirrorPath } from "../../trace/types";
import { onCallsTo } from "./places";
import { type Place } from "./rule";

export type Grade = "breaks" | "degrades" | "risk";

export const CONSEQUENCES: Record<Grade, string> = {
  breaks:
    "The callers' proxies do not look up the mirror, and send plaintext that the gateway rejects. Calls get a 500, a 502 or a reset, while Linkerd's check stays green.",
  degrades:
    "Some callers or ports fail. A proxy up to 2.12 looks up no mirror outside that list. A proxy up to 2.16 does so only for HTTP.",
  risk: "No caller is known to fail. A proxy up to 2.12 would fail. A proxy up to 2.16 would fail on ports that are not HTTP.",
};

/** The address that callers dial: a dual-stack Service's first. A headless mirror has none. */
export function mirrorIp({ service }: MirrorPath): string | undefined {
  return clusterIps(service)[0];
}

const isOutside = memoize((networks: string[]) =>
  memoize((service: Service) => {
    const [ip] = clusterIps(service);
    return ip !== undefined && !inNetworks(ip, networks);
  }),
);

export function leavesOut(networks: string[] | undefined, { service }: MirrorPath): boolean {
  return networks !== undefined && isOutside(networks)(service);
}

/** The mirrors of a namespace share their callers, and those have few different lists. */
const byNetworks = memoize((callers: Pod[]) =>
  [...groupBy(callers, (pod) => profileNetworks(pod)?.join()).values()].map((pods) => ({
    pods,
    networks: profileNetworks(pods[0]),
  })),
);

/** The callers whose proxy leaves a mirror out. `installed` stands for the list of one that does not show its own. */
export function blindCallers(mirror: MirrorPath, installed?: string[]): Pod[] {
  const blind = byNetworks(mirror.callers).filter(({ networks = installed }) => leavesOut(networks, mirror));
  return only(blind)?.pods ?? blind.flatMap(({ pods }) => pods);
}

function isKnownNotHttp({ source, service }: MirrorPath, { port, appProtocol }: ServicePort): boolean {
  const opaque = service.metadata.annotations?.[OPAQUE_PORTS] ?? defaultOpaquePorts(source);
  return (
    (port !== undefined && listHasPort(opaque, port)) || appProtocol === "linkerd.io/opaque" || appProtocol === "tcp"
  );
}

function fails(mirror: MirrorPath, version: string | undefined, port: ServicePort): boolean {
  const needed = isKnownNotHttp(mirror, port) ? TCP_ROUTED_BY_POLICY : HTTP_ROUTED_BY_POLICY;
  return hasChange(version, needed) === false;
}

const versionsAmong = memoize((pods: Pod[]) =>
  [...groupBy(pods, proxyVersion)].map(([version, own]) => ({ version, count: own.length })),
);

/** Grades a mirror by the proxies of the callers whose list leaves it out. With no caller in sight, by the installed one. */
export function gradeFor(mirror: MirrorPath, blind: Pod[], ports = tcpPorts(mirror.service)): Grade {
  const versions =
    mirror.callers.length > 0 ? versionsAmong(blind) : [{ version: meshOf(mirror.source)?.version, count: 1 }];
  const failing = versions.reduce(
    (sum, { version, count }) => sum + count * ports.filter((port) => fails(mirror, version, port)).length,
    0,
  );
  if (failing === 0) return "risk";
  return failing === Math.max(mirror.callers.length, 1) * ports.length ? "breaks" : "degrades";
}

/** A proxy can fail on a mirror's opaque ports and still reach its HTTP ports. */
export function onBlindCalls(mirror: MirrorPath, blind: Pod[], grade: Grade): Place {
  const place = onCallsTo(mirror, "mirror");
  if (grade !== "degrades") return place;
  const grades = tcpPorts(mirror.service).map((one) => [one.port ?? 0, gradeFor(mirror, blind, [one])] as const);
  return { ...place, ports: new Map(grades.filter(([, own]) => own !== "risk")) };
}
