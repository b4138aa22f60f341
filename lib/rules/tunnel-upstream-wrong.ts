import {
  asCode,
  byRelay,
  capitalized,
  correctRelay,
  deniedUpstreams,
  effectIn,
  hasInletsClient,
  inquiry,
  isNonEmpty,
  logs,
  onRoute,
  passagesOf,
  placesOf,
  redirectClient,
  relayName,
  settingEvidence,
  upstreamText,
  type Break,
  type Fault,
  type LinkPath,
  type LinkRule,
  type NonEmpty,
  type Passage,
  type Remedy,
} from "./kit";

function redirection({ gateway }: LinkPath, passages: Passage[]): Pick<Fault, "evidence" | "fixes"> | undefined {
  const throughInlets = passages.filter(hasInletsClient);
  if (isNonEmpty(throughInlets)) return gateway && redirectClient(gateway, throughInlets);
  const remedies = passages.flatMap(({ forward, missed }): Remedy[] =>
    forward && missed ? [[forward.setting, forward.redirect(missed)]] : [],
  );
  return {
    evidence: remedies.map((remedy) => settingEvidence(...remedy)),
    fixes: [correctRelay("Point the relay to the gateway", remedies)],
  };
}

function wrongUpstream(path: LinkPath, subject: string, passages: NonEmpty<Passage>): Fault | undefined {
  const [first] = passages;
  const remedy = redirection(path, passages);
  const upstream = first.forward && upstreamText(first.forward.to);
  return (
    remedy && {
      subject,
      effect: effectIn(passages),
      places: passages.map(({ route, hopIds }) => onRoute(path, route, hopIds.next)),
      summary: `${capitalized(relayName(first))} forwards to ${upstream ? asCode(upstream) : "an upstream"}, which is not the right port of the gateway.`,
      explanation: `The ${first.relay.control ? "tunnel" : "relay"} accepts each connection and closes it at once, or forwards it to something that is not the gateway.`,
      ...remedy,
    }
  );
}

/** The tunnel is connected, and what its client dials does not answer as the gateway. */
function deadUpstream(path: LinkPath, breaks: NonEmpty<Break>): Fault[] {
  const broken = passagesOf(path).filter(
    ({ route, relay }) => relay.control && breaks.some((one) => one.route === route),
  );
  return byRelay(broken).flatMap(([subject, passages]): Fault[] => {
    // An upstream that could not be judged from the objects has now been judged by the probe.
    const wrong = passages.every(({ landing }) => !landing) && wrongUpstream(path, subject, passages);
    if (wrong) return [{ ...wrong, effect: "breaks" }];
    const { host, container } = passages[0].last;
    if (!host) return [];
    const log = logs(host.cluster, "The client logs each connection that fails.", host.workload, container);
    return [
      {
        subject,
        effect: "breaks",
        places: placesOf(path, breaks),
        summary: `The tunnel is connected, but client ${asCode(host.workload.name)} cannot reach the gateway.`,
        explanation:
          "The client's upstream looks correct. A NetworkPolicy or the client's DNS may block the connection. Or the gateway's identity differs from the Link's.",
        evidence: [],
        fixes: [inquiry("Read the client's log", [log])],
      },
    ];
  });
}

export const tunnelUpstreamWrong: LinkRule = {
  scope: "link",
  code: "tunnel-upstream-wrong",
  title: "Upstream is not the gateway",
  reads: { source: ["Service"], target: ["Service"] },
  alsoReads: { target: ["Pod"] },
  couldFail: "no mirror",
  explains: "any",
  yieldsToHandshake: true,
  measured: { cause: "upstream", check: deadUpstream },
  check: (path) => {
    const passages = passagesOf(path);
    const astray = byRelay(passages.filter(({ isAstray }) => isAstray));
    return [
      ...astray.flatMap(([subject, own]) => wrongUpstream(path, subject, own) ?? []),
      ...deniedUpstreams(path, passages),
    ];
  },
};
