import { groupBy, present, unique } from "../collections";
import { annotatePods } from "../fixes/pod-annotation";
import type { Gateway } from "../linkerd/gateway";
import { SKIP_OUTBOUND_PORTS } from "../linkerd/keys";
import { isMeshed, skippedOutboundPorts } from "../linkerd/proxy";
import type { Pod } from "../model/objects";
import { splitList } from "../net/ip";
import { listHasPort } from "../net/ports";
import type { Route } from "../trace/types";
import { evidence, gatewayRoutes, onRoute, subjectOf, type LinkRule } from "./rule";
import { rightUpstream } from "./tunnel-routes";

/** The client's pods whose sidecar takes this route's connections. */
function interceptingPods({ tunnel, gateway }: Route): Pod[] {
  const { client, forward } = tunnel ?? {};
  if (!client || !gateway || forward?.mode !== "tcp") return [];
  return client.pods.filter(
    (pod) => isMeshed(pod) && !listHasPort(skippedOutboundPorts(client.cluster, pod), forward.port),
  );
}

function dialledPorts(gateway: Gateway): number[] {
  return [rightUpstream(gateway, "traffic")?.port, rightUpstream(gateway, "probe")?.port].filter(present);
}

const SKIP_PORTS = {
  title: "Let the gateway's ports bypass the client's sidecar",
  disturbs: "The tunnel client restarts, which cuts the tunnel for a few seconds. That leg gets no sidecar metrics.",
};

export const tunnelClientIntercepted: LinkRule = {
  scope: "link",
  code: "tunnel-client-intercepted",
  title: "Sidecar intercepts the tunnel",
  reads: { source: ["Service"], target: ["Service", "Pod"] },
  explains: ["reset", "not-tls", "tls-rejected", "timed-out"],
  check: (path) => {
    const intercepted = gatewayRoutes(path).filter((route) => interceptingPods(route).length > 0);
    return [...groupBy(intercepted, (route) => route.tunnel?.client)].flatMap(([client, routes]) => {
      const pods = interceptingPods(routes[0]);
      const [pod] = pods;
      const { gateway } = routes[0];
      if (!client || !pod || !gateway) return [];
      const skipped = skippedOutboundPorts(client.cluster, pod);
      // The annotation replaces the install's own list, so what is skipped today is carried over.
      const missing = [...dialledPorts(gateway), ...routes.map(({ tunnel }) => tunnel?.forward?.port).filter(present)];
      const wanted = unique([
        ...splitList(skipped),
        ...missing.filter((port) => !listHasPort(skipped, port)).map(String),
      ]).join(",");
      return {
        subject: subjectOf(client.cluster, client.workload),
        effect: pods.length === client.pods.length ? "breaks" : "degrades",
        places: routes.map((route) => onRoute(path, route, "gateway")),
        summary: `the tunnel client ${client.workload.name} in ${client.cluster.name} is meshed, and its sidecar takes the connections meant for the gateway`,
        explanation:
          "Callers open mTLS to the gateway, and the tunnel must hand it on untouched. " +
          "The client's own sidecar wraps it in a second mTLS connection, which the gateway cannot route.",
        evidence: [evidence(client.cluster, pod, `metadata.annotations["${SKIP_OUTBOUND_PORTS}"]`, skipped, wanted)],
        fixes: [annotatePods(client.cluster, pod, [SKIP_OUTBOUND_PORTS, wanted], SKIP_PORTS)],
      };
    });
  },
};
