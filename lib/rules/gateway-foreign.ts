import {
  annotatePods,
  annotationField,
  asCode,
  currentGatewayValues,
  describe,
  editLink,
  ENABLE_GATEWAY,
  evidence,
  failedConnection,
  fix,
  gatewayIdentityOf,
  gatewaysOf,
  inquiry,
  isGatewayPod,
  isMeshed,
  LINK_EDIT_DISTURBS,
  onLane,
  only,
  onMirror,
  placesOf,
  present,
  restartImpact,
  subjectOf,
  usesGatewayPath,
  workloadOf,
  type Fault,
  type Fix,
  type Gateway,
  type LinkPath,
  type LinkRule,
} from "./kit";

function toRealGateway(path: LinkPath, { cluster }: Gateway): Fix | undefined {
  const real = only(gatewaysOf(cluster).filter(({ pods }) => pods.some(isGatewayPod)));
  const values = real && currentGatewayValues(real);
  if (!real || !values) return undefined;
  const change = { ...values.change, gatewayIdentity: gatewayIdentityOf(real) };
  const edit = editLink(
    path,
    `Put the address, ports and identity of ${asCode(real.service.metadata.name)} in the Link.`,
    change,
  );
  return fix("Use Linkerd's own gateway", LINK_EDIT_DISTURBS, [edit], values.guesses);
}

/** Our handshake passes at any proxy with the right name, so only a real request could clear this. */
function notInGatewayMode(path: LinkPath): Fault[] {
  const { gateway, mirrors } = path;
  const pod = gateway?.pods[0];
  if (!gateway || !pod || !isMeshed(pod) || gateway.pods.some(isGatewayPod)) return [];
  const { cluster, service } = gateway;
  const own = mirrors.filter(usesGatewayPath);
  return [
    {
      subject: subjectOf(cluster, service),
      effect: "suspect",
      places: own.length > 0 ? own.map((mirror) => onMirror(mirror, "gateway")) : [onLane(path, "traffic", "gateway")],
      summary: `Link ${asCode(path.link.metadata.name)} points to ${asCode(workloadOf(pod).name)} in ${asCode(cluster.name)}, whose proxy is not in gateway mode.`,
      explanation:
        "Only a proxy with the `enable-gateway` annotation forwards calls to exported Services. Another product in that place answers Linkerd's probe with its own errors, and drops the calls.",
      evidence: [
        evidence(cluster, pod, annotationField(ENABLE_GATEWAY), pod.metadata.annotations?.[ENABLE_GATEWAY], "true"),
        evidence(
          cluster,
          service,
          "spec.selector",
          service.spec.selector && `the pods of ${workloadOf(pod).name}`,
          "the pods of Linkerd's gateway",
        ),
      ],
      fixes: [
        toRealGateway(path, gateway) ??
          inquiry(
            "Use Linkerd's own gateway",
            [describe(cluster, "Check what this Service is for.", service)],
            [
              "Install the multicluster chart with `gateway.enabled=true`. Then run `linkerd multicluster link-gen` again without `--gateway-name`.",
            ],
          ),
        annotatePods(cluster, pod, [ENABLE_GATEWAY, "true"], {
          title: "Put this proxy in gateway mode",
          disturbs: `${restartImpact(cluster, [pod])} The proxy then forwards meshed callers to any Service in ${asCode(cluster.name)}.`,
        }),
      ],
    },
  ];
}

export const gatewayForeign: LinkRule = {
  scope: "link",
  code: "gateway-foreign",
  title: "Wrong server answers",
  reads: { source: [] },
  alsoReads: { target: ["Service", "Pod"] },
  check: notInGatewayMode,
  measured: {
    cause: "foreign",
    check: (path, breaks) => {
      const { source, link, gateway } = path;
      const steps = [
        describe(source, "Check the Link's address and ports.", link),
        gateway &&
          describe(
            gateway.cluster,
            "Compare the Link with the gateway's Service. Look for load balancer annotations that turn on TLS, HTTP or PROXY protocol.",
            gateway.service,
          ),
      ];
      return [
        {
          subject: path.id,
          effect: "breaks",
          places: placesOf(path, breaks),
          summary: failedConnection(path, breaks),
          explanation:
            "Something answers at that address, but not as the Link's gateway. " +
            "The address or port may be wrong. Or a load balancer or relay on the path terminates TLS or expects HTTP, instead of passing raw TCP.",
          evidence: [],
          fixes: [inquiry("Route the address to the gateway as raw TCP", steps.filter(present))],
        },
      ];
    },
  },
};
