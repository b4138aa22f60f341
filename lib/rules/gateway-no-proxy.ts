import { reinject } from "../fixes/callers";
import { fix } from "../fixes/steps";
import { PROXY_CONTAINER } from "../linkerd/keys";
import { isMeshed } from "../linkerd/proxy";
import { evidence, intoGateway, subjectOf, type LinkRule } from "./rule";

export const gatewayNoProxy: LinkRule = {
  scope: "link",
  code: "gateway-no-proxy",
  title: "Gateway has no proxy",
  reads: { source: [], target: ["Service", "Pod"] },
  explains: ["refused", "reset"],
  yieldsToHandshake: true,
  check: (path) => {
    if (!path.gateway) return [];
    const { cluster, service, pods } = path.gateway;
    const bare = pods.filter((pod) => !isMeshed(pod));
    if (bare.length === 0) return [];
    return [
      {
        subject: subjectOf(cluster, service),
        effect: bare.length === pods.length ? "breaks" : "degrades",
        places: intoGateway(path),
        summary: `the gateway of ${cluster.name} runs without a Linkerd proxy, so nothing listens in its pod`,
        explanation:
          "The gateway is only a proxy beside a pause container. A pod that starts while the injector is down is Ready and answers nothing.",
        evidence: bare.map((pod) =>
          evidence(
            cluster,
            pod,
            "spec.containers",
            pod.spec.containers.map(({ name }) => name).join(","),
            `also ${PROXY_CONTAINER}`,
          ),
        ),
        fixes: [
          fix("Have the gateway injected", "The gateway's pods restart.", [
            reinject(cluster, bare, "so that it is injected"),
            { notes: ["If the new pod has no proxy either, linkerd check shows what is wrong with the injector."] },
          ]),
        ],
      },
    ];
  },
};
