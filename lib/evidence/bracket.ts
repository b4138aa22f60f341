// Finds the edge at which a route breaks: after the last checkpoint that fails, and before the first that passes.
import { present } from "../collections";
import { isMeshed } from "../linkerd/proxy";
import { trustBundleOf } from "../linkerd/roots";
import type { Workload } from "../linkerd/workloads";
import { hasFailed, type ProbeOutcome, type ProbeResult } from "../model/probe";
import type { HopId } from "../model/report";
import { hostOf, namesIn } from "../trace/dial/addresses";
import { controlledLeg, type RelayLeg } from "../trace/relays/relay";
import { entryOf } from "../trace/route";
import type { LinkPath, Route } from "../trace/types";
import { allRoutes } from "./checkpoints";
import { resultAt, type Measurements, type Reading } from "./measurements";

export type BreakCause =
  | "dns"
  | "network"
  | "balancer"
  | "foreign"
  | "expired"
  | "roots"
  | "disconnected"
  | "upstream"
  | "api"
  | "cluster-ip"
  | "kube-proxy"
  | "flapping";

/** A route on which a probe failed, with the edge that is at fault. */
export interface Break {
  route: Route;
  /** The failure that shows the break. */
  result: ProbeResult;
  cause: BreakCause;
  into: HopId;
  /** The results that place it. */
  witnesses: Reading[];
}

const NO_ANSWER: ProbeOutcome[] = ["refused", "timed-out", "unreachable", "reset"];

/** A pod that keeps silent may only be shielded from the prober. One that answers wrongly is at fault. */
function answersWrongly(result: ProbeResult | undefined): result is ProbeResult {
  return result !== undefined && hasFailed(result) && !["timed-out", "unreachable"].includes(result.outcome);
}

function causeOf({ outcome }: ProbeResult): BreakCause {
  return outcome === "expired" ? "expired" : NO_ANSWER.includes(outcome) ? "network" : "foreign";
}

function clientOf(route: Route): Workload | undefined {
  return controlledLeg(route)?.last.host;
}

function carriesOtherPorts(path: LinkPath, route: Route, measurements: Measurements): boolean {
  return allRoutes(path).some(
    (other) => clientOf(other) === clientOf(route) && other.ip === route.ip && measurements.passed(path, other),
  );
}

function isClientCutOff(path: LinkPath, route: Route, measurements: Measurements): boolean {
  return path.routes.traffic
    .filter((other) => clientOf(other) === clientOf(route))
    .map((other) => resultAt(measurements.decisive(path, other), "control-channel"))
    .some((result) => result !== undefined && hasFailed(result));
}

/** A tunnel server opens a port only while its client is connected, and its HTTP port then answers 503. */
function isDisconnected(path: LinkPath, route: Route, measurements: Measurements): boolean {
  const tunnel = controlledLeg(route);
  if (!tunnel?.forward || carriesOtherPorts(path, route, measurements)) return false;
  const server = tunnel.relay.entry.host;
  const readings = measurements.decisive(path, route);
  const atServer = resultAt(readings, server ? "tunnel-server" : "entry");
  // It keeps its ports open for a minute after a client has gone silent, and calls hang.
  if (server && atServer?.outcome === "timed-out") return isClientCutOff(path, route, measurements);
  if (tunnel.forward.isHttp) return atServer?.httpStatus === 503;
  // A sidecar takes the connection for a closed port, and then closes it.
  const looksClosed =
    !!server?.pods.some(isMeshed) && atServer?.outcome === "reset" && !answersWrongly(resultAt(readings, "gateway"));
  return atServer?.outcome === "refused" || looksClosed;
}

/** The server's port is open, so a client has claimed it, and what answered is that client's upstream. */
function isUpstreamAtFault({ forward, landing }: RelayLeg, atServer: ProbeResult | undefined): boolean {
  if (!forward || forward.isHttp || !answersWrongly(atServer) || atServer.outcome === "refused") return false;
  // An upstream that is known to be the gateway cannot be what answers as something else.
  return atServer.outcome === "reset" || landing === undefined;
}

/** A balancer that takes a connection and has nowhere to send it. Silence or a refusal may as well be a firewall's. */
function hasNoBackend({ outcome, httpStatus }: ProbeResult): boolean {
  return outcome === "reset" || httpStatus === 503;
}

function locate(
  path: LinkPath,
  route: Route,
  result: ProbeResult,
  measurements: Measurements,
): Pick<Break, "cause" | "into"> {
  const { lane } = route;
  const readings = measurements.decisive(path, route);
  const first = entryOf(route).id;
  if (isDisconnected(path, route, measurements)) return { cause: "disconnected", into: "tunnel-client" };
  if (lane === "api") return { cause: "api", into: first };
  if (result.outcome === "no-dns") return { cause: "dns", into: "endpoints" };
  if (result.outcome === "expired") return { cause: "expired", into: "gateway" };
  // Where the target's roots were read and are shared, the same result means that another mesh answers.
  if (result.outcome === "other-root" && !(path.target && trustBundleOf(path.target)))
    return { cause: "roots", into: "gateway" };

  if (hasNoBackend(result) && resultAt(readings, "behind-balancer")?.outcome === "passed")
    return { cause: "balancer", into: "gateway" };

  const atServer = resultAt(readings, "tunnel-server");
  if ([atServer, resultAt(readings, "entry-from-target")].some((one) => one?.outcome === "passed"))
    return { cause: causeOf(result), into: first };
  const atGateway = resultAt(readings, "gateway");
  if (answersWrongly(atGateway)) return { cause: causeOf(atGateway), into: "gateway" };
  const tunnel = controlledLeg(route);
  if (tunnel && isUpstreamAtFault(tunnel, tunnel.relay.entry.host ? atServer : result))
    return { cause: "upstream", into: "gateway" };
  return { cause: causeOf(result), into: first };
}

/** Some connections get through. They are lost at the innermost place where a probe loses some too. */
export function flapOn(path: LinkPath, route: Route, measurements: Measurements): Break | undefined {
  const flapping = measurements.flapping(path, route);
  const result = resultAt(flapping, "entry");
  if (!result) return undefined;
  const isBehindServer = route.hops.some(({ id }) => id === "tunnel-client") && resultAt(flapping, "tunnel-server");
  const into = resultAt(flapping, "gateway") ? "gateway" : isBehindServer ? "tunnel-client" : entryOf(route).id;
  return { route, result, cause: "flapping", into, witnesses: [...flapping, ...measurements.decisive(path, route)] };
}

export function breakOn(path: LinkPath, route: Route, measurements: Measurements): Break | undefined {
  const readings = measurements.decisive(path, route);
  const result = resultAt(readings, "entry");
  if (!result || !hasFailed(result)) return undefined;
  return { route, result, ...locate(path, route, result, measurements), witnesses: readings };
}

/** Lanes that break on the same edge of one address have one cause, however differently their probes fail. */
export function breaksOnRoutes(path: LinkPath, measurements: Measurements): Break[] {
  const breaks = allRoutes(path)
    .map((route) => breakOn(path, route, measurements))
    .filter(present);
  const grouped = breaks.map((broken) => {
    const lead = breaks.find(({ route, into }) => into === broken.into && hostOf(route) === hostOf(broken.route));
    return { ...broken, cause: lead?.cause ?? broken.cause };
  });
  return [...grouped, ...allRoutes(path).flatMap((route) => flapOn(path, route, measurements) ?? [])];
}

/** Breaks in front of the Link's addresses, which a probe of the addresses themselves does not meet. */
export function breaksBeforeEntry(path: LinkPath, measurements: Measurements): Break[] {
  const routes = path.routes.traffic;
  const failures = measurements.decisive(path).filter(({ result }) => hasFailed(result));
  return failures.flatMap((reading): Break[] => {
    const { role, result, target } = reading;
    if (role === "dns") {
      return routes
        .filter(({ entry }) => namesIn(entry).includes(target.host))
        .map((route) => ({ route, result, cause: "dns", into: "endpoints", witnesses: [reading] }));
    }
    // kube-proxy picks any address, so a mirror's failure says something new only when every address answers.
    if (!measurements.proofs(path, "traffic")) return [];
    const cause = routes.some(({ clusterIpOf }) => clusterIpOf) ? "cluster-ip" : "kube-proxy";
    return routes.map((route) => ({
      route,
      result,
      cause,
      into: "endpoints",
      witnesses: [reading, ...measurements.decisive(path, route).slice(0, 1)],
    }));
  });
}
