import {
  asCode,
  describe,
  editLink,
  fix,
  flapOn,
  flatMirrors,
  homeOf,
  hostPort,
  inquiry,
  LINK_EDIT_DISTURBS,
  listedAsCode,
  measuredEvidence,
  Measurements,
  named,
  onMirror,
  percent,
  placesOf,
  PORT_WORDS,
  present,
  probeEvidence,
  probeName,
  qualifiedName,
  resultAt,
  resultText,
  step,
  subjectOf,
  targetLabel,
  unique,
  usesGatewayPath,
  type Break,
  type ClusterRule,
  type Fault,
  type LinkPath,
  type MirrorPath,
  type NonEmpty,
  type ProbeResult,
} from "./kit";

const TITLE = "Find what drops the connections";
const UNTIL_CLEAN = "This finding clears after one minute with no failed attempt.";

function shareOf({ flapping }: ProbeResult): string {
  // The share is an estimate, and a finer one would change the sentence with every round.
  const share = (flapping?.failed ?? 0) / (flapping?.attempts ?? 1);
  return `About ${percent(Math.min(0.9, Math.max(0.1, Math.round(share * 10) / 10)))}`;
}

function faultLocation({ into, witnesses }: Break): string {
  if (into === "gateway") return "Connections to the gateway's pod also fail from inside its own cluster.";
  if (into === "tunnel-client")
    return "Connections to the tunnel server's pod also fail, so the fault is in the tunnel or behind it.";
  return resultAt(witnesses, "gateway")?.outcome === "passed"
    ? "The gateway's pod answers every time, so the fault is in front of the gateway. Often one node or one load balancer backend is down."
    : "The fault can be at any hop from this address on. Often one node, one load balancer backend or one replica is down.";
}

function onTheWay(path: LinkPath, breaks: NonEmpty<Break>, measurements: Measurements): Fault[] {
  const { source, link, gateway } = path;
  const [first] = breaks;
  const { route, result } = first;
  const lossy = unique(breaks.filter((one) => one.route.lane !== "api").map((one) => one.route.entry));
  const unproven = path.routes.traffic.filter((one) => !measurements.passed(path, one)).map(({ entry }) => entry);
  const entries = unique(path.routes.traffic.map(({ entry }) => entry));
  const steady = entries.filter((entry) => !lossy.includes(entry) && !unproven.includes(entry));
  const steps = gateway
    ? [
        describe(gateway.cluster, "Check the gateway Service's endpoints and Events.", gateway.service),
        step(gateway.cluster, "Look for gateway pods that restart, and note which nodes have a gateway pod.", [
          ["kubectl", "-n", gateway.service.metadata.namespace, "get", "pods", "-o", "wide"],
        ]),
      ]
    : [describe(source, "Check the Link's addresses.", link)];
  return [
    {
      subject: path.id,
      effect: "degrades",
      places: placesOf(path, breaks),
      summary: `${shareOf(result)} of connections to the ${PORT_WORDS[route.lane]} of ${asCode(targetLabel(path))} at ${asCode(hostPort(result.target.host, result.target.port))} fail.`,
      explanation: `${faultLocation(first)} ${UNTIL_CLEAN}`,
      evidence: [],
      fixes: [
        lossy.length > 0 &&
          steady.length > 0 &&
          fix(
            `Remove ${listedAsCode(entries.filter((entry) => !steady.includes(entry)))} from the Link`,
            LINK_EDIT_DISTURBS,
            [editLink(path, "Keep the addresses that always answer.", { gatewayAddress: steady.join(",") })],
          ),
        inquiry(TITLE, steps, [
          "Also check the health of the load balancer's backends, and any firewall or NAT that limits connections.",
        ]),
      ].filter(present),
    },
  ];
}

function atPods(path: LinkPath, measurements: Measurements): Fault[] {
  const { source, target } = path;
  const lossy = measurements.seenAtPods(path).filter(({ result }) => measurements.flaps(result));
  const [first] = lossy;
  if (!target || !first) return [];
  const nodes = unique(lossy.map(({ pod }) => pod.spec.nodeName).filter(present));
  const affected = flatMirrors(path).filter(({ backends }) =>
    backends?.ready.some(({ nodeName = "" }) => nodes.includes(nodeName)),
  );
  return [
    {
      subject: `${path.id}/pods`,
      effect: "degrades",
      places: affected.map((mirror) => ({ ...onMirror(mirror, "pods"), confirmedBy: first.result })),
      summary: `${shareOf(first.result)} of connections from ${asCode(source.name)} to the pods on ${named("node", nodes)} in ${asCode(target.name)} fail.`,
      explanation: `Callers connect to these pods directly, over the flat network. ${UNTIL_CLEAN}`,
      evidence: lossy.map((reading) => probeEvidence(path, reading)),
      fixes: [
        inquiry(TITLE, [
          describe(target, "Check the node and the routes to it.", {
            kind: "Node",
            namespace: "",
            name: nodes[0] ?? "",
          }),
        ]),
      ],
    },
  ];
}

/** Only where no probe shows at which hop they are lost. */
function ofRequests(mirror: MirrorPath, measurements: Measurements): Fault[] {
  const { source, service, link } = mirror;
  const result = measurements.request(mirror);
  if (!result || !measurements.flaps(result)) return [];
  const isPlaced =
    link && usesGatewayPath(mirror) && link.routes.traffic.some((route) => flapOn(link, route, measurements));
  if (isPlaced) return [];
  const [home, exported] = [homeOf(mirror), mirror.exported];
  const reachesGateway = link && usesGatewayPath(mirror) && measurements.proofs(link, "traffic");
  return [
    {
      subject: subjectOf(source, service),
      effect: "degrades",
      places: [{ ...onMirror(mirror, reachesGateway ? "service" : "mirror"), confirmedBy: result }],
      summary: `${shareOf(result)} of real requests to ${asCode(qualifiedName(service))} fail.`,
      explanation: `No probe shows which hop fails. One of the exported pods may be failing. ${UNTIL_CLEAN}`,
      evidence: [
        measuredEvidence(
          source,
          service,
          `${probeName(result.target)}, from ${result.origin.label}`,
          resultText(result),
          "passed",
        ),
      ],
      fixes: [
        inquiry("Trace the call", [
          home && exported
            ? describe(home, "Test each endpoint of the exported Service.", exported)
            : describe(source, "Check the mirror.", service),
        ]),
      ],
    },
  ];
}

export const connectionsDropped: ClusterRule = {
  scope: "cluster",
  code: "connections-dropped",
  title: "Some connections fail",
  reads: { source: [] },
  alsoReads: { source: ["Pod"], target: ["Pod"] },
  couldFail: "no mirror",
  check: ({ links, mirrors }, measurements) =>
    measurements.hasFlapping
      ? [
          ...links.flatMap((path) => atPods(path, measurements)),
          ...mirrors.flatMap((mirror) => ofRequests(mirror, measurements)),
        ]
      : [],
  measured: { cause: "flapping", check: onTheWay },
};
