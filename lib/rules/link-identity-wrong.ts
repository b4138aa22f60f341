import { editLink, LINK_EDIT_DISTURBS } from "../fixes/link";
import { fix } from "../fixes/steps";
import { gatewayIdentityOf } from "../linkerd/gateway";
import { GATEWAY_IDENTITY, LOCAL_NAME_ENV } from "../linkerd/keys";
import { evidence, intoGateway, type LinkRule } from "./rule";

export const linkIdentityWrong: LinkRule = {
  scope: "link",
  code: "link-identity-wrong",
  title: "Wrong gateway identity",
  reads: { source: [], target: ["Service", "Pod"] },
  explains: ["reset", "other-identity", "tls-rejected"],
  yieldsToHandshake: true,
  check: (path) => {
    const { source, link, gateway } = path;
    const expected = link.spec.gatewayIdentity;
    const real = gateway && gatewayIdentityOf(gateway);
    const pod = gateway?.pods[0];
    if (!gateway || !pod || !expected || !real || expected === real) return [];
    const { cluster, service } = gateway;
    const isAnnotationWrong = service.metadata.annotations?.[GATEWAY_IDENTITY] === expected;
    const chartNote = `The gateway Service's annotation is as wrong, so a new Link would be too. Correct identityTrustDomain and linkerdNamespace in ${cluster.name}'s multicluster chart.`;
    return [
      {
        subject: path.id,
        effect: "breaks",
        places: intoGateway(path),
        summary: `the Link expects another identity than the gateway of ${cluster.name} has`,
        explanation:
          "Callers ask for the Link's name in the TLS handshake. The gateway answers only to its own, and closes the connection.",
        evidence: [
          evidence(source, link, "spec.gatewayIdentity", expected, real),
          evidence(cluster, pod, `linkerd-proxy ${LOCAL_NAME_ENV}`, real, "the same as in the Link"),
        ],
        fixes: [
          fix("Put the gateway's real identity in the Link", LINK_EDIT_DISTURBS, [
            editLink(path, "Correct the Link.", { gatewayIdentity: real }),
            { notes: isAnnotationWrong ? [chartNote] : [] },
          ]),
        ],
      },
    ];
  },
};
