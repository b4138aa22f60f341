// Gives each Link's lanes and each mirror a status. docs/report.md says what each one means.
import { present, unique } from "../collections";
import { tcpPorts } from "../cluster/services";
import { targetNameOf, usesGateway } from "../linkerd/link";
import { mirroredCluster } from "../linkerd/mirror";
import type { ProbeResult } from "../model/probe";
import type { Measurements } from "../probes/measurements";
import { gatewayRoutes } from "../rules/rule";
import { chained } from "../trace/hop";
import { apiLane, probeLane, routeHops, trafficLane } from "../trace/lanes";
import { usesGatewayPath } from "../trace/paths";
import type { LinkPath, MirrorPath, Route } from "../trace/types";
import { worstHarm, type Harm, type Impact, type Mark } from "./impact";
import type { Finding, Hop, HopKind, Lane, LaneReport, LinkReport, MirrorReport, Status } from "./schema";

interface Verdict {
  status: Status;
  reason: string;
}

/** A passing probe shows that these lead to the gateway, whatever they are made of. */
const PROVED_BY_PROBE: HopKind[] = ["external", "relay", "tunnel-server", "tunnel-client", "gateway"];

export class Verdicts {
  private readonly order: Map<string, number>;

  constructor(
    private readonly findings: Finding[],
    private readonly impact: Impact,
    private readonly measurements: Measurements,
  ) {
    this.order = new Map(findings.map(({ id }, index) => [id, index]));
  }

  link(path: LinkPath): LinkReport {
    const { source, link, target } = path;
    const hasGateway = usesGateway(link) || path.mirrors.some(usesGatewayPath);
    return {
      id: path.id,
      cluster: source.name,
      namespace: link.metadata.namespace,
      name: link.metadata.name,
      target: { name: targetNameOf(link), cluster: target?.name ?? null, note: path.targetNote },
      lanes: {
        traffic: hasGateway ? this.lane(path, "traffic", chained(this.middleOf(path))) : null,
        probe: hasGateway ? this.lane(path, "probe", probeLane(path, this.drawn(path, "probe"))) : null,
        api: this.lane(path, "api", apiLane(path, this.drawn(path, "api"))),
      },
      probes: gatewayRoutes(path).flatMap((route) => {
        const result = this.measurements.seen(path, route);
        return result ? [{ ...result, lane: route.lane, counts: this.measurements.counts(result) }] : [];
      }),
      findings: this.inPathOrder(this.impact.findingsOf(path)),
    };
  }

  mirror(mirror: MirrorPath): MirrorReport {
    const { source, service, link, mode } = mirror;
    const hops = trafficLane(mirror, link ? this.middleOf(link) : []);
    const marks = this.impact.onMirror(mirror);
    const proofs = link && usesGatewayPath(mirror) ? this.proofs(link, "traffic") : undefined;
    return {
      cluster: source.name,
      namespace: service.metadata.namespace,
      name: service.metadata.name,
      link: link?.link.metadata.name ?? mirroredCluster(service) ?? null,
      linkId: link?.id ?? null,
      mode,
      ...(this.harmed(marks) ?? unharmed(mirror, hops, proofs)),
      ports: tcpPorts(service)
        .map(({ port }) => port)
        .filter(present),
      hops,
      findings: this.inPathOrder(marks.map(({ id }) => id)),
    };
  }

  private harmed(marks: Mark[]): Verdict | undefined {
    const causing = (lane: Lane, ...harms: Harm[]): Finding | undefined => {
      const harmful = marks.filter(({ place }) => place.lane === lane && harms.includes(this.impact.harmOf(place)));
      const [id] = this.inPathOrder(harmful.map((mark) => mark.id));
      return this.findings[this.order.get(id ?? "") ?? -1];
    };
    const failing = causing("traffic", "down");
    if (failing) return { status: "failing", reason: failing.summary };
    const degrading = causing("traffic", "partial") ?? causing("probe", "down", "partial");
    return degrading && { status: "degraded", reason: degrading.summary };
  }

  private lane(path: LinkPath, lane: Lane, hops: Hop[]): LaneReport {
    const harm = worstHarm(this.impact.onLane(path, lane).map(({ place }) => this.impact.harmOf(place)));
    if (harm !== "none") return { status: harm === "down" ? "failing" : "degraded", hops };
    return { status: unharmed({ source: path.source, link: path }, hops, this.proofs(path, lane)).status, hops };
  }

  /** The passing probe of every address. Undefined unless each has one. */
  private proofs(path: LinkPath, lane: Lane): ProbeResult[] | undefined {
    const results = path.routes[lane].map((route) => this.measurements.passed(path, route));
    return results.length > 0 && results.every(present) ? results : undefined;
  }

  private drawn(path: LinkPath, lane: Lane): Route | undefined {
    const route = this.impact.routeToDraw(path, lane);
    const isProved = route && this.proofs(path, lane) !== undefined;
    if (!isProved) return route;
    const hops = route.hops.map((hop) =>
      !hop.resolved && PROVED_BY_PROBE.includes(hop.kind)
        ? { ...hop, resolved: true, note: "a probe got through" }
        : hop,
    );
    return { ...route, hops };
  }

  private middleOf(path: LinkPath): Hop[] {
    return routeHops(path, "traffic", this.drawn(path, "traffic"));
  }

  private inPathOrder(ids: string[]): string[] {
    return unique(ids).sort((a, b) => (this.order.get(a) ?? 0) - (this.order.get(b) ?? 0));
  }
}

function unharmed(
  { source, link }: Pick<MirrorPath, "source" | "link">,
  hops: Hop[],
  proofs: ProbeResult[] | undefined,
): Verdict {
  const stale = [source, link?.target].find((cluster) => cluster?.isStale);
  if (stale) return { status: "unknown", reason: `What is known of ${stale.name} is out of date.` };
  const unresolved = hops.findLast(({ resolved }) => !resolved);
  if (unresolved)
    return {
      status: "unknown",
      reason: `No fault was found, but the path is not all known. ${unresolved.note ?? unresolved.title}.`,
    };
  const [proof] = proofs ?? [];
  if (!proof)
    return {
      status: "untested",
      reason: "Every hop resolves and shows no fault. No probe from the calling cluster has confirmed it.",
    };
  return {
    status: "working",
    reason: `A TLS handshake from ${proof.origin.label} reached the gateway. It does not cover policy or the backend.`,
  };
}
