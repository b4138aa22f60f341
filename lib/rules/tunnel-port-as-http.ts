import {
  byRelay,
  carryAsTcp,
  correctRelay,
  effectIn,
  flagEvidence,
  groupBy,
  hasInletsClient,
  isUnmeshed,
  listed,
  onRoute,
  passagesOf,
  PORT_WORDS,
  relayName,
  settingEvidence,
  subjectOf,
  unique,
  type Fault,
  type LinkPath,
  type LinkRule,
  type Remedy,
} from "./kit";

function probesInPlaintext({ controller }: LinkPath): boolean {
  return controller.probeService?.spec.type === "ExternalName" || isUnmeshed(controller);
}

function alteredStreams(path: LinkPath): Fault[] {
  const blocked = passagesOf(path).flatMap((passage) => {
    const alteration = passage.forward?.alteration;
    return alteration
      ? [{ ...passage, ...alteration, remedy: [alteration.setting, alteration.correction] satisfies Remedy }]
      : [];
  });
  return byRelay(blocked).flatMap(([subject, all]) =>
    [...groupBy(all, ({ action }) => action)].map(([action, passages], index): Fault => {
      const ports = listed(unique(passages.map(({ lane }) => PORT_WORDS[lane])));
      // A probe that goes out as plain HTTP may get past what stops mTLS.
      const isUnsure = passages.every(
        ({ isDoubtful, lane }) => isDoubtful === true || (lane === "probe" && probesInPlaintext(path)),
      );
      return {
        subject: index === 0 ? subject : `${subject}/${passages[0].lane}`,
        effect: isUnsure ? "suspect" : effectIn(passages),
        places: passages.map(({ route, hopIds }) => onRoute(path, route, hopIds.entry)),
        summary: `On the gateway's ${ports}, ${relayName(passages[0])} ${action}.`,
        explanation:
          "Linkerd's mTLS runs from the caller's proxy to the gateway, with the gateway's identity as the server name. Every relay on the path must pass that traffic unchanged." +
          (passages.some(({ isDoubtful }) => isDoubtful)
            ? " Ignore this if the load balancer in front of the relay sends that header."
            : ""),
        evidence: passages.map(({ remedy }) => settingEvidence(...remedy)),
        fixes: [
          correctRelay(
            "Pass the port as raw TCP",
            passages.map(({ remedy }) => remedy),
          ),
        ],
      };
    }),
  );
}

function httpUpstreams(path: LinkPath): Fault[] {
  return passagesOf(path)
    .filter(hasInletsClient)
    .flatMap((passage) => {
      const {
        route,
        tunnel: { client, forward, server, listenPort },
      } = passage;
      if (forward?.mode !== "http") return [];
      const isBypassed = route.lane === "probe" && probesInPlaintext(path);
      const { fix, upstream } = carryAsTcp(path, passage, forward);
      return {
        subject: `${subjectOf(client.cluster, client.workload)}/${route.lane}`,
        effect: isBypassed ? "risk" : effectIn([passage]),
        places: [onRoute(path, route, "tunnel-server")],
        summary: `The tunnel carries the gateway's ${PORT_WORDS[route.lane]} as HTTP, which cannot pass mTLS.`,
        explanation:
          `The ${route.lane === "probe" ? "controller's" : "caller's"} proxy starts TLS on this port, but the tunnel server expects plain HTTP. ` +
          (isBypassed
            ? "For now the probe uses plain HTTP, which hides the fault. The probe will fail when it uses mTLS again."
            : "A plain `curl` to the port still works."),
        evidence: [
          flagEvidence(client, ["--upstream", "-u"], forward.item, upstream),
          ...(server && !server.uplink
            ? [flagEvidence(server, ["--port", "-p"], String(listenPort), "a port that the Link does not use")]
            : []),
        ],
        fixes: [fix],
      };
    });
}

export const tunnelPortAsHttp: LinkRule = {
  scope: "link",
  code: "tunnel-port-as-http",
  title: "Port tunnelled as HTTP",
  reads: { source: ["Service"], target: ["Service"] },
  alsoReads: { source: ["Ingress"], target: ["Pod"] },
  couldFail: "no mirror",
  explains: ["not-tls", "reset", "tls-rejected", "tls-terminated", "other-root", "other-identity"],
  yieldsToHandshake: true,
  check: (path) => [...httpUpstreams(path), ...alteredStreams(path)],
};
