import { groupBy, unique } from "../collections";
import { isHeadless } from "../cluster/services";
import { editLink } from "../fixes/link";
import { correctRelay, type Remedy } from "../fixes/relay";
import { setTargetPort } from "../fixes/service-ports";
import { describe, fix, inquiry, type Edit } from "../fixes/steps";
import { addUplinkPorts, editCommandLine, forwardAsTcp, setFlag, TUNNEL_RESTART_DISTURBS } from "../fixes/inlets";
import { isUnmeshed } from "../linkerd/link";
import { hostPort } from "../net/ports";
import type { Fix } from "../model/report";
import { listed } from "../text";
import { FLAVOUR_NAMES, type Forward } from "../trace/flavours/inlets/config";
import type { TunnelServer } from "../trace/flavours/inlets/ends";
import type { LinkPath } from "../trace/types";
import { byRelay, effectOf, nameOf, passagesOf, remedyEvidence } from "./kit/passages";
import type { Fault, LinkRule } from "./kit/rule";
import { onRoute } from "./kit/places";
import { PORT_WORDS, subjectOf } from "./kit/evidence";
import { certainty, flagEvidence, routesByClient, type TunnelledRoute } from "./inlets/passages";

function freePort({ tunnel: { client, server, listenPort } }: TunnelledRoute, from: number): number {
  const taken = [listenPort, server?.config.controlPort, ...(client.config.forwards ?? []).map(({ listen }) => listen)];
  let port = from;
  while (taken.includes(port)) port++;
  return port;
}

/** The HTTP port can move away only if the control port does not move with it. */
function hasOwnHttpPort(server: TunnelServer | undefined): server is TunnelServer {
  return server !== undefined && !server.uplink && server.config.httpPort !== server.config.controlPort;
}

function leadToNewPort(
  path: LinkPath,
  { lane, clusterIpOf, tunnel: { front, server } }: TunnelledRoute,
  port: number,
): Edit {
  if (front?.port && !isHeadless(front.service) && front.service !== server?.uplink?.service) {
    const edit = setTargetPort(front, front.port, port);
    const order =
      "Run this before the fix for the ClusterIP, and take that one from a fresh report: its ports change with this.";
    return clusterIpOf ? { ...edit, notes: [...edit.notes, order] } : edit;
  }
  const edit = editLink(
    path,
    `Give the Link port ${port}.`,
    lane === "traffic" ? { gatewayPort: port } : { probePort: port },
  );
  return { ...edit, notes: [...edit.notes, `Port ${port} on the tunnel server must be open to the calling cluster.`] };
}

function carryAsTcp(path: LinkPath, route: TunnelledRoute, forward: Forward): { fix: Fix; upstream: string } {
  const { client, server, listenPort = route.port } = route.tunnel;
  const servesOtherHttp = client.config.forwards?.some((other) => other.mode === "http" && other !== forward);
  const keepsPort = hasOwnHttpPort(server) && !servesOtherHttp;
  const listen = keepsPort ? listenPort : freePort(route, forward.port + 2000);
  const upstream = `${client.config.flavour === "uplink" ? "" : "tcp:"}${listen}=${hostPort(forward.host, forward.port)}`;
  const changes = forwardAsTcp(client, [{ listen, host: forward.host, port: forward.port, replaces: forward }]);
  if (!changes) {
    const advice = `${FLAVOUR_NAMES[client.config.flavour]} carries this port as HTTP only. Run both ends as inlets-pro tcp, or as the cubed-it fork with --upstream=${upstream}.`;
    return {
      upstream,
      fix: inquiry("Use a tunnel that carries raw TCP", [describe(client.cluster, advice, client.workload)]),
    };
  }
  const onClient = editCommandLine(client, `Have the client forward it as ${upstream}.`, changes);
  const edits = keepsPort
    ? [
        editCommandLine(server, `Move the server's HTTP listener off ${listen}, to free that port.`, [
          setFlag(server, ["--port", "-p"], String(freePort(route, 8000))),
        ]),
        onClient,
      ]
    : [
        ...(server?.uplink ? [addUplinkPorts(server.cluster, server.uplink, [listen])] : []),
        onClient,
        leadToNewPort(path, route, listen),
      ];
  return { upstream, fix: fix(`Carry the ${PORT_WORDS[route.lane]} as raw TCP`, TUNNEL_RESTART_DISTURBS, edits) };
}

function probesInPlaintext({ controller }: LinkPath): boolean {
  return controller.probeService?.spec.type === "ExternalName" || isUnmeshed(controller);
}

function obstaclesInRelays(path: LinkPath): Fault[] {
  const blocked = passagesOf(path).flatMap((passage) => {
    const obstacle = passage.forward?.obstacle;
    return obstacle
      ? [{ ...passage, ...obstacle, remedy: [obstacle.setting, obstacle.correction] satisfies Remedy }]
      : [];
  });
  return byRelay(blocked).flatMap(([subject, all]) =>
    [...groupBy(all, ({ deed }) => deed)].map(([deed, passages], index): Fault => {
      const ports = listed(unique(passages.map(({ lane }) => PORT_WORDS[lane])));
      // A probe that goes out as plain HTTP may get past what stops mTLS.
      const isUnsure = passages.every(
        ({ isDoubtful, lane }) => isDoubtful === true || (lane === "probe" && probesInPlaintext(path)),
      );
      return {
        subject: index === 0 ? subject : `${subject}/${passages[0].lane}`,
        effect: isUnsure ? "suspect" : effectOf(passages),
        places: passages.map(({ route, kinds }) => onRoute(path, route, kinds.entry)),
        summary: `on the gateway's ${ports}, ${nameOf(passages[0])} ${deed}`,
        explanation:
          "Linkerd's mTLS runs from the caller's proxy to the gateway, with the gateway's identity as its server name. Every relay between must pass it on untouched." +
          (passages.some(({ isDoubtful }) => isDoubtful)
            ? " If the balancer in front sends that header, this is no fault."
            : ""),
        evidence: passages.map(({ remedy }) => remedyEvidence(remedy)),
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
  return routesByClient(path, ({ tunnel }) => tunnel.forward?.mode === "http").flatMap(([client, routes]) =>
    routes.flatMap((route) => {
      const { forward, server, listenPort } = route.tunnel;
      if (!forward) return [];
      const isBypassed = route.lane === "probe" && probesInPlaintext(path);
      const { fix, upstream } = carryAsTcp(path, route, forward);
      return {
        subject: `${subjectOf(client.cluster, client.workload)}/${route.lane}`,
        effect: isBypassed ? "risk" : certainty([route]),
        places: [onRoute(path, route, "tunnel-server")],
        summary: `the tunnel carries the gateway's ${PORT_WORDS[route.lane]} as HTTP, which cannot pass mTLS`,
        explanation:
          `The ${route.lane === "probe" ? "controller's" : "caller's"} proxy starts TLS on this port, and the tunnel server expects plain HTTP there. ` +
          (isBypassed
            ? "For now the probe goes out as plain HTTP, which hides this. It will fail once it uses mTLS again."
            : "A plain curl of the port passes all the same."),
        evidence: [
          flagEvidence(client, ["--upstream", "-u"], forward.item, upstream),
          ...(server && !server.uplink
            ? [flagEvidence(server, ["--port", "-p"], String(listenPort), "a port that the Link does not use")]
            : []),
        ],
        fixes: [fix],
      };
    }),
  );
}

export const tunnelPortAsHttp: LinkRule = {
  scope: "link",
  code: "tunnel-port-as-http",
  title: "Port tunnelled as HTTP",
  reads: { source: ["Service"], target: ["Service"] },
  alsoReads: { target: ["Pod"] },
  explains: ["not-tls", "reset", "tls-rejected", "tls-terminated", "other-root", "other-identity"],
  yieldsToHandshake: true,
  check: (path) => [...httpUpstreams(path), ...obstaclesInRelays(path)],
};
