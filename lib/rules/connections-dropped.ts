import {
  describe,
  editLink,
  evidence,
  fix,
  flapOn,
  flatMirrors,
  homeOf,
  hostPort,
  inquiry,
  LINK_EDIT_DISTURBS,
  listed,
  measuredEvidence,
  Measurements,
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
const UNTIL_CLEAN = "This stays until no attempt has failed for a minute.";

function shareOf({ flapping }: ProbeResult): string {
  // The share is an estimate, and a finer one would change the sentence with every round.
  const share = (flapping?.failed ?? 0) / (flapping?.attempts ?? 1);
  return `about ${percent(Math.min(0.9, Math.max(0.1, Math.round(share * 10) / 10)))}`;
}

function whereItLies({ into, witnesses }: Break): string {
  if (into === "gateway") return "The gateway's own pod loses connections from inside its cluster too.";
  if (into === "tunnel-client")
    return "The tunnel server's own pod loses them too, so they are lost in the tunnel or behind it.";
  return resultAt(witnesses, "gateway")?.outcome === "passed"
    ? "The gateway's own pod answers every time, so they are lost in front of it. Often one node or one backend of a balancer is dead."
    : "They can be lost at any hop from this address on. Often one node, one backend of a balancer or one replica is dead.";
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
        step(gateway.cluster, "Look for a gateway pod that restarts, and for the nodes that have one.", [
          ["kubectl", "-n", gateway.service.metadata.namespace, "get", "pods", "-o", "wide"],
        ]),
      ]
    : [describe(source, "See which addresses the Link has.", link)];
  return [
    {
      subject: path.id,
      effect: "degrades",
      places: placesOf(path, breaks),
      summary: `${shareOf(result)} of the connections to ${targetLabel(path)}'s ${PORT_WORDS[route.lane]} at ${hostPort(result.target.host, result.target.port)} fail`,
      explanation: `${whereItLies(first)} ${UNTIL_CLEAN}`,
      evidence: [],
      fixes: [
        lossy.length > 0 &&
          steady.length > 0 &&
          fix(
            `Take ${listed(entries.filter((entry) => !steady.includes(entry)))} out of the Link`,
            LINK_EDIT_DISTURBS,
            [editLink(path, "Keep the addresses that always answer.", { gatewayAddress: steady.join(",") })],
          ),
        inquiry(TITLE, steps, [
          "Also check the health of the balancer's backends, and any firewall or NAT that limits connections.",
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
      summary: `${shareOf(first.result)} of the connections from ${source.name} to the pods on ${listed(nodes)} in ${target.name} fail`,
      explanation: `Callers dial these pods themselves, over the flat network. ${UNTIL_CLEAN}`,
      evidence: lossy.map((reading) => probeEvidence(path, reading)),
      fixes: [
        inquiry(TITLE, [
          describe(target, "Check the node, and the routes that lead to it.", {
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
      summary: `${shareOf(result)} of the real requests to ${qualifiedName(service)} fail`,
      explanation: `No probe shows at which hop. One of the exported pods may be failing. ${UNTIL_CLEAN}`,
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
        inquiry("Follow the call", [
          home && exported
            ? describe(home, "Try each of its endpoints.", exported)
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
