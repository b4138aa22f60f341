import {
  annotationField,
  asCode,
  canonicalHost,
  editLink,
  endpointsEvidence,
  evidence,
  fix,
  GATEWAY_SUFFIXES_ENV,
  memoizeByText,
  meshOf,
  mirrorFilter,
  onLane,
  onMirror,
  present,
  proxyEnv,
  remakeMirrors,
  REMOTE_NAME,
  splitList,
  usesGatewayPath,
  type Edit,
  type Fault,
  type Gateway,
  type LinkPath,
  type LinkRule,
  type MirrorPath,
  type Subject,
} from "./kit";

const NAME_FIELD = annotationField(REMOTE_NAME);

/** Callers ask the gateway for the name on the mirror's Endpoints. It is written once, from the Link of that day. */
function askedName({ endpoints }: Pick<MirrorPath, "endpoints">): string | undefined {
  return endpoints?.annotations?.[REMOTE_NAME];
}

/** Editing the name is no use: proxies are not told of a change in it alone. */
function recreate(path: LinkPath, broken: MirrorPath[]): Partial<Edit>[] {
  return broken.length === 0 ? [] : remakeMirrors(path, broken);
}

/** What the gateway's proxy was injected with, or with no pod to ask, what it would be. */
function servedSuffixes({
  cluster,
  pods,
}: Gateway): { suffixes: string[]; holder: Subject; field: string } | undefined {
  const pod = pods.find((one) => present(proxyEnv(one, GATEWAY_SUFFIXES_ENV)));
  if (pod)
    return {
      suffixes: splitList(proxyEnv(pod, GATEWAY_SUFFIXES_ENV)).map(canonicalHost),
      holder: pod,
      field: `linkerd-proxy ${GATEWAY_SUFFIXES_ENV}`,
    };
  const mesh = meshOf(cluster);
  return mesh?.clusterDomain
    ? {
        suffixes: [`svc.${canonicalHost(mesh.clusterDomain)}`],
        holder: mesh.configMap,
        field: "data.values.clusterDomain",
      }
    : undefined;
}

const judgeFor = memoizeByText(100, (suffixes) => {
  const endings = suffixes.split(",").map((suffix) => `.${suffix}`);
  // The first test spares nearly every name the cost of the second.
  const isRefused = (name: string): boolean =>
    !endings.some((ending) => ending === "." || name.endsWith(ending) || `.${canonicalHost(name)}`.endsWith(ending));
  const inDoubt = mirrorFilter((ends) => {
    const name = askedName(ends);
    return usesGatewayPath(ends) && (name === undefined || isRefused(name));
  });
  return { isRefused, inDoubt };
});

export const linkDomainWrong: LinkRule = {
  scope: "link",
  code: "link-domain-wrong",
  title: "Wrong cluster domain",
  reads: { source: [], target: ["Service"] },
  alsoReads: { source: ["Endpoints"], target: ["Pod", "ConfigMap"] },
  check: (path): Fault[] => {
    const { source, link, gateway } = path;
    const served = gateway && servedSuffixes(gateway);
    if (!gateway || !served || path.routes.traffic.length === 0) return [];
    const { suffixes, holder, field } = served;
    const real = suffixes[0]?.replace(/^svc\./, "");
    if (real === undefined) return [];
    const { isRefused, inDoubt } = judgeFor(suffixes.join(","));

    const domain = link.spec.targetClusterDomain;
    const isLinkWrong = !!domain && isRefused(`svc.${domain}`);
    const broken = inDoubt(path.mirrors).filter((mirror) => {
      if (askedName(mirror) !== undefined) return true;
      // With its Endpoints unread, the mirror may be older than the Link's mistake. Its Service was made with the same name.
      const made = mirror.service.metadata.annotations?.[REMOTE_NAME];
      return isLinkWrong && (made ? isRefused(made) : mirror.endpoints !== undefined);
    });
    const [first] = broken;
    if (!first && !isLinkWrong) return [];
    const name = first && askedName(first);
    const asked = name?.split(".svc.").at(-1) ?? domain ?? "";
    const serves = `The gateway of ${asCode(gateway.cluster.name)} serves ${asCode(real)}.`;
    const refusal =
      "The gateway is alive and completes the handshake, but drops these calls with `bad gateway domain`.";
    return [
      {
        subject: path.id,
        effect: first || source.isRendered ? "breaks" : "risk",
        places: first ? broken.map((mirror) => onMirror(mirror, "service")) : [onLane(path, "traffic", "service")],
        summary: isLinkWrong
          ? `Link ${asCode(link.metadata.name)} uses the domain ${asCode(domain)}. ${serves}`
          : `Some mirrors still use the domain ${asCode(asked)}. ${serves}`,
        explanation: `${refusal} A mirror keeps the domain that it was created with, so ${first ? "fixing the Link is not enough" : "only new mirrors will fail"}.`,
        evidence: [
          isLinkWrong && evidence(source, link, "spec.targetClusterDomain", domain, real),
          name !== undefined &&
            first?.endpoints &&
            endpointsEvidence(source, first.endpoints, NAME_FIELD, name, `a name under svc.${real}`),
          evidence(gateway.cluster, holder, field, suffixes.join(","), `svc.${asked}`),
        ].filter(present),
        fixes: [
          fix(
            "Use the target's domain",
            `The Link's controller restarts its watch on the target cluster.${first ? " The failing mirrors are recreated with new ClusterIPs." : ""}`,
            [
              isLinkWrong
                ? editLink(path, `Set the Link's \`targetClusterDomain\` to ${asCode(real)}.`, {
                    targetClusterDomain: real,
                  })
                : {},
              ...recreate(path, broken),
            ],
          ),
        ],
      },
    ];
  },
};
