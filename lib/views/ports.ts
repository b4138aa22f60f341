// A report draws a mirror's first port. Every port takes the same way to the gateway, so only the ends differ.
import { selectedPods } from "../cluster/pods";
import { targetPortOf, tcpPorts } from "../cluster/services";
import type { Hop, MirrorReport } from "../model/report";
import { chained } from "../trace/dial/hop";
import { clusterOf } from "./clusters";
import type { Moment } from "./view";

function lacks(port: number): string {
  return `It has no port ${port}`;
}

function hopsOnPort(moment: Moment, { mode }: MirrorReport, hops: Hop[], port: number): Hop[] {
  const { cluster: homeName, object } = hops.findLast(({ kind }) => kind === "service") ?? {};
  const home = clusterOf(moment, homeName);
  const exported = object ? home?.get("Service", object.namespace, object.name) : undefined;
  const exportedPort = exported && tcpPorts(exported).find((one) => one.port === port);
  const podPort = home && exportedPort && targetPortOf(exportedPort, selectedPods(home, exported)[0]?.spec);
  const ports: Partial<Record<Hop["kind"], number | null>> = {
    mirror: port,
    // A headless mirror's Endpoints are its per-pod mirrors, which have the same ports.
    ...(mode === "headless" ? { endpoints: port } : {}),
    service: exportedPort?.port ?? null,
    pods: podPort ?? null,
  };
  const changed = hops.map((hop): Hop => {
    const own = ports[hop.kind];
    if (own === undefined || own === hop.in.port) return hop;
    const isAbsent = hop.kind === "service" && exported && !exportedPort;
    return {
      ...hop,
      in: { ...hop.in, port: own },
      // The mirror's own address was probed on its first port.
      probe: hop.kind === "mirror" ? null : hop.probe,
      ...(isAbsent ? { resolved: false, note: lacks(port) } : {}),
    };
  });
  const blank = { address: null, port: null };
  return chained(changed.map((hop, index) => (changed[index + 1] === hops[index + 1] ? hop : { ...hop, out: blank })));
}

/** What proved one port does not prove another. */
function verdictOn(
  port: number,
  { status, reason, request }: MirrorReport,
  hops: Hop[],
): Pick<MirrorReport, "status" | "reason"> {
  if (status !== "working" && status !== "untested") return { status, reason };
  if (hops.some(({ note }) => note === lacks(port)))
    return { status: "unknown", reason: `The exported Service has no port ${port}.` };
  const asked = request?.counts && request.outcome === "passed" ? request.target.port : port;
  return asked === port
    ? { status, reason }
    : { status: "untested", reason: `A real request to port ${asked} passed, which says nothing of port ${port}.` };
}

export function onPort(moment: Moment, mirror: MirrorReport, port: number): MirrorReport {
  if (!mirror.ports.includes(port)) return mirror;
  const hops = hopsOnPort(moment, mirror, mirror.hops, port);
  return {
    ...mirror,
    ...verdictOn(port, mirror, hops),
    hops,
    members: mirror.members.map((member) => ({ ...member, hops: hopsOnPort(moment, mirror, member.hops, port) })),
  };
}
