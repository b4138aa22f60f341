import {
  annotatePods,
  annotationField,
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
    `Give the Link the address, ports and identity of ${real.service.metadata.name}.`,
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
      summary: `the Link leads to ${workloadOf(pod).name} in ${cluster.name}, whose proxy is not in gateway mode`,
      explanation:
        "Only a proxy with enable-gateway passes calls on to exported Services. Another product in its place answers Linkerd's probe with errors of its own, and drops the calls.",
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
            [describe(cluster, "See what this Service is for.", service)],
            [
              "Install the multicluster chart with gateway.enabled=true, and run linkerd multicluster link-gen again without --gateway-name.",
            ],
          ),
        annotatePods(cluster, pod, [ENABLE_GATEWAY, "true"], {
          title: "Put this proxy in gateway mode",
          disturbs: "Its pods restart, and then pass meshed callers on to any Service of the cluster.",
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
            "Compare them with the gateway's Service, and look for balancer annotations that ask for TLS, HTTP or PROXY protocol.",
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
            "Something answers there, but not as the gateway that the Link names. " +
            "The address or port leads elsewhere, or a balancer or relay on the way ends TLS or expects HTTP instead of passing raw TCP.",
          evidence: [],
          fixes: [inquiry("Lead the address to the gateway, as raw TCP", steps.filter(present))],
        },
      ];
    },
  },
};
