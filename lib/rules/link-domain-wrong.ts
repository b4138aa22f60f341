import { present } from "../collections";
import { editLink } from "../fixes/link";
import { fix } from "../fixes/steps";
import { GATEWAY_SUFFIXES_ENV } from "../linkerd/keys";
import { proxyEnv } from "../linkerd/proxy";
import { canonicalHost, splitList } from "../net/ip";
import { evidence, onLane, type LinkRule } from "./rule";

export const linkDomainWrong: LinkRule = {
  scope: "link",
  code: "link-domain-wrong",
  title: "Wrong cluster domain",
  reads: { source: [], target: ["Service", "Pod"] },
  check: (path) => {
    const { source, link, gateway } = path;
    const domain = link.spec.targetClusterDomain;
    const pod = gateway?.pods.find((one) => present(proxyEnv(one, GATEWAY_SUFFIXES_ENV)));
    if (!gateway || !pod || !domain || path.routes.traffic.length === 0) return [];
    const suffixes = splitList(proxyEnv(pod, GATEWAY_SUFFIXES_ENV)).map(canonicalHost);
    const [suffix] = suffixes;
    const isAccepted = suffixes.some((one) => one === "" || `.svc.${canonicalHost(domain)}`.endsWith(`.${one}`));
    if (suffix === undefined || isAccepted) return [];
    const real = suffix.replace(/^svc\./, "");
    return [
      {
        subject: path.id,
        effect: "breaks",
        places: [onLane(path, "traffic", "service")],
        summary: `the Link asks for Services under ${domain}, and the gateway of ${gateway.cluster.name} serves ${real}`,
        explanation:
          'The gateway is alive and completes the handshake, then drops every call and logs "bad gateway domain".',
        evidence: [
          evidence(source, link, "spec.targetClusterDomain", domain, real),
          evidence(gateway.cluster, pod, `linkerd-proxy ${GATEWAY_SUFFIXES_ENV}`, suffixes.join(","), `svc.${domain}`),
        ],
        fixes: [
          fix("Put the target's domain in the Link", "The controller restarts its watch on the target.", [
            editLink(path, "Correct the Link.", { targetClusterDomain: real }),
            {
              notes: [
                "A mirror takes the new name when its export next changes. To hurry that, add any annotation to the exported Service.",
              ],
            },
          ]),
        ],
      },
    ];
  },
};
