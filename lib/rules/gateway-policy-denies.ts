import {
  asCode,
  authorize,
  clientsAmong,
  controlledLeg,
  denialEvidence,
  denialOf,
  deniedIdentities,
  doubtOf,
  effectOf,
  groupBy,
  isIp,
  isReady,
  listedAsCode,
  memoize,
  onCallsTo,
  podIps,
  present,
  proxyPort,
  subjectOf,
  unique,
  usesGatewayPath,
  type Attempt,
  type Client,
  type Denial,
  type Gateway,
  type LinkPath,
  type LinkRule,
  type Pod,
} from "./kit";

/** Where a call may seem to come from. With a Local policy the gateway sees the caller's NAT address, which no object has. */
function possibleAddresses({ source, controller, routes }: LinkPath, gateway: Gateway): string[] {
  if (gateway.service.spec.externalTrafficPolicy === "Local") return [];
  const pods = [
    ...controller.pods,
    ...gateway.pods,
    ...routes.traffic.flatMap((route) => controlledLeg(route)?.last.host?.pods ?? []),
  ];
  const nodes = [source, gateway.cluster]
    .flatMap((cluster) => cluster.all("Node"))
    .flatMap(({ status }) => status.addresses);
  return unique([...pods.flatMap(podIps), ...nodes.map(({ address }) => address).filter(isIp)]);
}

function attemptsAt(gateway: Gateway, callers: Pod[], addresses: string[]): Attempt[] {
  const port = proxyPort(gateway, "traffic");
  const denialFor = (pod: Pod, client: Client): Denial | undefined => {
    const outright = denialOf(gateway.cluster, pod, port, client);
    if (outright) return outright;
    const from = (ip: string): Denial | undefined => denialOf(gateway.cluster, pod, port, { ...client, ip });
    const denial = addresses.every(from) && addresses[0] !== undefined ? from(addresses[0]) : undefined;
    return denial && { ...denial, isCertain: false, isByNetwork: true };
  };
  return clientsAmong(callers).flatMap((client) =>
    gateway.pods.filter(isReady).map((pod) => ({ client, denial: denialFor(pod, client) })),
  );
}

export const gatewayPolicyDenies: LinkRule = {
  scope: "link",
  code: "gateway-policy-denies",
  title: "Gateway's policy denies the caller",
  reads: { source: [], target: ["Service", "Pod", "Server", "AuthorizationPolicy"] },
  alsoReads: {
    source: ["Node", "Pod"],
    target: ["ConfigMap", "MeshTLSAuthentication", "Namespace", "NetworkAuthentication", "Node", "ServerAuthorization"],
  },
  showsInCalls: "as denial",
  check: (path) => {
    const { id, source, gateway, mirrors } = path;
    if (!gateway) return [];
    const { cluster, service } = gateway;
    const addresses = possibleAddresses(path, gateway);
    const port = proxyPort(gateway, "traffic");
    // A port that allows a stranger allows every caller, as the chart's own policy does.
    const stranger = { identity: "a stranger", ip: addresses[0] };
    if (!gateway.pods.some((pod) => denialOf(cluster, pod, port, stranger))) return [];
    // The mirrors of a namespace share their callers.
    const attemptsBy = memoize((callers: Pod[]) => attemptsAt(gateway, callers, addresses));
    const effectFor = memoize((callers: Pod[]) => effectOf(attemptsBy(callers)));
    // An error fails every mirror that it affects, so mirrors that fare differently get findings of their own.
    return [...groupBy(mirrors.filter(usesGatewayPath), ({ callers }) => effectFor(callers))].flatMap(
      ([effect, alike]) => {
        const attempts = unique(alike.map(({ callers }) => callers)).flatMap(attemptsBy);
        const denial = attempts.map((attempt) => attempt.denial).find(present);
        if (!effect || !denial) return [];
        const identities = deniedIdentities(attempts);
        const accounts = identities.map((identity) => identity.split(".serviceaccount.")[0] ?? identity);
        return {
          subject: `${id}/${subjectOf(cluster, service)}/${effect}`,
          effect,
          places: alike.map((mirror) => onCallsTo(mirror, "gateway")),
          summary: `The policy on the gateway of ${asCode(cluster.name)} denies ${listedAsCode(accounts, 3) || "every caller"}.`,
          explanation: `The gateway completes the handshake and passes Linkerd's probe. But HTTP calls get 403, and other connections are closed.${doubtOf(denial)}`,
          evidence: [denialEvidence(cluster, denial, identities)],
          fixes: [
            authorize(
              cluster,
              [denial],
              { name: "callers", words: `the callers in ${asCode(source.name)}`, identities },
              `Lets those callers reach Services in ${asCode(cluster.name)} through the gateway, with the gateway's identity.`,
            ),
          ],
        };
      },
    );
  },
};
