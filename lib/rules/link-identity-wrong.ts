import {
  absent,
  annotationField,
  asCode,
  deploymentBehind,
  editLink,
  evidence,
  fix,
  GATEWAY_IDENTITY,
  gatewayIdentityOf,
  identityIn,
  intoGateway,
  LINK_EDIT_DISTURBS,
  LOCAL_NAME_ENV,
  meshOf,
  type Gateway,
  type LinkRule,
  type Subject,
} from "./kit";

interface Known {
  identity: string;
  holder: Subject;
  field: string;
  /** The field is not set, and the identity follows from its default. */
  isDefault?: boolean;
  /** Where a pod or an unapplied manifest does not tell it, it is only what the gateway should have. */
  isCertain: boolean;
}

function identityOf(gateway: Gateway): Known | undefined {
  const { cluster, service, pods } = gateway;
  const real = gatewayIdentityOf(gateway);
  if (pods[0])
    return real === undefined
      ? undefined
      : { identity: real, holder: pods[0], field: `linkerd-proxy ${LOCAL_NAME_ENV}`, isCertain: true };
  const [mesh, deployment] = [meshOf(cluster), deploymentBehind(cluster, service)];
  if (mesh && deployment) {
    const identity = identityIn(
      mesh,
      deployment.metadata.namespace,
      deployment.spec.template.spec.serviceAccountName ?? "default",
    );
    return {
      identity,
      holder: deployment,
      field: "spec.template.spec.serviceAccountName",
      isDefault: deployment.spec.template.spec.serviceAccountName === undefined,
      isCertain: cluster.isRendered,
    };
  }
  // The annotation is built from chart values, and a Link that differs from it may have been corrected by hand.
  const announced = cluster.isRendered ? service.metadata.annotations?.[GATEWAY_IDENTITY] : undefined;
  return announced === undefined
    ? undefined
    : { identity: announced, holder: service, field: annotationField(GATEWAY_IDENTITY), isCertain: false };
}

export const linkIdentityWrong: LinkRule = {
  scope: "link",
  code: "link-identity-wrong",
  title: "Wrong gateway identity",
  reads: { source: [], target: ["Service"] },
  alsoReads: { target: ["Pod", "ConfigMap", "Deployment"] },
  couldFail: "no mirror",
  explains: ["reset", "other-identity", "tls-rejected"],
  yieldsToHandshake: true,
  check: (path) => {
    const { source, link, gateway } = path;
    const expected = link.spec.gatewayIdentity;
    const real = gateway && identityOf(gateway);
    if (!gateway || !expected || !real || expected === real.identity) return [];
    const { cluster, service } = gateway;
    const isAnnotationWrong = service.metadata.annotations?.[GATEWAY_IDENTITY] === expected;
    const chartNote = `The annotation on the gateway's Service is wrong too, so a new Link would also be wrong. Fix \`identityTrustDomain\` and \`linkerdNamespace\` in the multicluster chart of ${asCode(cluster.name)}.`;
    return [
      {
        subject: path.id,
        effect: real.isCertain ? "breaks" : "suspect",
        places: intoGateway(path),
        summary: `Link ${asCode(link.metadata.name)} has the wrong identity for the gateway of ${asCode(cluster.name)}.`,
        explanation:
          "Callers request the Link's `gatewayIdentity` in the TLS handshake. The gateway accepts only its own identity, and closes the connection.",
        evidence: [
          evidence(source, link, "spec.gatewayIdentity", expected, real.identity),
          evidence(
            cluster,
            real.holder,
            real.field,
            real.isDefault ? absent(`the identity is ${real.identity}`) : real.identity,
            "the same as in the Link",
          ),
        ],
        fixes: [
          fix("Put the gateway's real identity in the Link", LINK_EDIT_DISTURBS, [
            editLink(path, "Set the Link's `gatewayIdentity`.", { gatewayIdentity: real.identity }),
            { notes: isAnnotationWrong ? [chartNote] : [] },
          ]),
        ],
      },
    ];
  },
};
