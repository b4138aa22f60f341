import {
  asCode,
  CONTROLLER_RESTART_DISTURBS,
  endpointsEvidence,
  fix,
  gatewayIdentityOf,
  groupBy,
  isReady,
  listedAsCode,
  mirrorFilter,
  notRunning,
  onMirror,
  present,
  REMOTE_GATEWAY_IDENTITY,
  restartController,
  type Drift,
  type Fault,
  type Fix,
  type LinkPath,
  type LinkRule,
  type MirrorPath,
} from "./kit";

type Staleness = "empty" | "identity" | "differ";

const STILL_EMPTY: Drift = {
  of: "addresses",
  field: "subsets[].addresses",
  observed: "absent",
  expected: "the gateway's addresses",
};

const withDrift = mirrorFilter(({ drift }) => drift.length > 0);
const wronglyEmpty = mirrorFilter(
  ({ mode, endpoints, backends }) =>
    mode === "gateway" && endpoints?.ready.length === 0 && endpoints.notReady.length === 0 && !!backends?.ready.length,
);

/** With no identity, callers send plaintext, which no gateway takes. Another one may be right where the Link is not. */
function failsHandshake({ link, routes }: LinkPath, { drift, endpoints }: MirrorPath): boolean {
  if (!drift.some(({ of }) => of === "identity")) return false;
  if (!endpoints?.annotations?.[REMOTE_GATEWAY_IDENTITY]) return true;
  return (
    drift.length === 1 &&
    routes.traffic.length > 0 &&
    routes.traffic.every(({ gateway }) => gateway && gatewayIdentityOf(gateway) === link.spec.gatewayIdentity)
  );
}

/** A restart does nothing for a controller that is scaled to zero or crashing. */
function repairs(path: LinkPath): Fix[] {
  const { workload, pods, deployments } = path.controller;
  const [deployment] = deployments;
  if (workload && !pods.some(isReady) && (pods.length > 0 || deployment?.spec.replicas === 0))
    return notRunning(path.source, pods, deployment, workload).fixes;
  return [
    fix("Restart the controller so that it rewrites the Endpoints", CONTROLLER_RESTART_DISTURBS, [
      restartController(path, " to repair the Endpoints"),
    ]),
  ];
}

function staleFault(path: LinkPath, mirrors: MirrorPath[], staleness: Staleness): Fault | undefined {
  const { source, link } = path;
  const [first] = mirrors;
  if (!first?.endpoints) return undefined;
  const { endpoints } = first;
  const isEmpty = staleness === "empty";
  const troubles: Record<Staleness, string> = {
    empty: "are empty, but the export has ready pods",
    identity: "lack the gateway's identity",
    differ: `do not match Link ${asCode(link.metadata.name)}`,
  };
  return {
    subject: `${path.id}/${staleness}`,
    // What the old address and port lead to is not known.
    effect: staleness === "differ" ? "risk" : "breaks",
    places: mirrors.map((mirror) => onMirror(mirror, "endpoints")),
    summary: `The Endpoints of ${listedAsCode(
      mirrors.map(({ service }) => service.metadata.name),
      3,
    )} ${troubles[staleness]}.`,
    explanation:
      "Callers use the Endpoints, not the Link. A running controller repairs the Endpoints within a minute, so act only if this finding stays.",
    evidence: (isEmpty ? [STILL_EMPTY] : first.drift).map(({ field, observed, expected }) =>
      endpointsEvidence(source, endpoints, field, observed, expected),
    ),
    fixes: repairs(path),
  };
}

export const mirrorEndpointsStale: LinkRule = {
  scope: "link",
  code: "mirror-endpoints-stale",
  title: "Endpoints are stale",
  reads: { source: ["Service", "Endpoints"] },
  check: (path, measurements) => {
    const isCatchingUp = measurements.isRecent(path.link.metadata.changedAt) && path.controller.pods.some(isReady);
    if (isCatchingUp) return [];
    const drifted = groupBy(withDrift(path.mirrors), (mirror): Staleness =>
      failsHandshake(path, mirror) ? "identity" : "differ",
    );
    return [
      ...[...drifted].map(([staleness, mirrors]) => staleFault(path, mirrors, staleness)),
      staleFault(path, path.routes.traffic.some(({ ip }) => ip) ? wronglyEmpty(path.mirrors) : [], "empty"),
    ].filter(present);
  },
};
