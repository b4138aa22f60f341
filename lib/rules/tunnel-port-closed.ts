import {
  annotatePods,
  asCode,
  describe,
  editCommandLine,
  EDITION_NAMES,
  evidence,
  fix,
  flagEvidence,
  INJECT,
  inquiry,
  isInletsLeg,
  isLoopback,
  lastFlag,
  onRoute,
  passagesOf,
  podsWithSidecar,
  PROXY_ADMIN_PORT,
  PROXY_CONTAINER,
  PROXY_INBOUND_PORT,
  specHolder,
  subjectOf,
  TUNNEL_RESTART_DISTURBS,
  unmeshUplinkServer,
  type Fault,
  type InletsTunnel,
  type LinkRule,
  type TunnelServer,
} from "./kit";

type Reason = Pick<Fault, "explanation" | "evidence" | "fixes">;

function heldBySidecar(server: TunnelServer, { forward, listenPort: port }: InletsTunnel): Reason | undefined {
  const { cluster, workload, uplink } = server;
  const [pod] = podsWithSidecar(server);
  if (!pod || !forward || (port !== PROXY_INBOUND_PORT && port !== PROXY_ADMIN_PORT)) return undefined;
  const title = "Remove the tunnel server from the mesh";
  const list = pod.spec.initContainers.some(({ name }) => name === PROXY_CONTAINER) ? "initContainers" : "containers";
  return {
    explanation: `The server is meshed, and its sidecar uses ports ${PROXY_INBOUND_PORT} and ${PROXY_ADMIN_PORT}. The sidecar answers the probe instead of the gateway.`,
    evidence: [
      cluster.isRendered
        ? evidence(cluster, workload, "metadata.name", `${workload.name}, which gets a sidecar`, "no sidecar")
        : evidence(cluster, pod, `${list}[${PROXY_CONTAINER}].name`, PROXY_CONTAINER, "no sidecar"),
    ],
    fixes: [
      uplink
        ? unmeshUplinkServer(server, uplink, title)
        : annotatePods(cluster, pod, [INJECT, "disabled"], { title, disturbs: TUNNEL_RESTART_DISTURBS }),
    ],
  };
}

function httpOnly(server: TunnelServer, { forward }: InletsTunnel): Reason | undefined {
  const { cluster, workload, config } = server;
  if (forward?.mode !== "tcp" || (config.edition !== "open-source" && config.edition !== "pro-http")) return undefined;
  return {
    explanation: "The client asks for a raw TCP port, but this edition of the server carries only HTTP.",
    evidence: [
      evidence(
        cluster,
        specHolder(server),
        `containers[${server.containerName}].image`,
        EDITION_NAMES[config.edition],
        "the client's edition",
      ),
    ],
    fixes: [
      inquiry("Run the same edition of inlets at both ends", [
        describe(cluster, "Compare the server's image and command with the client's.", workload),
      ]),
    ],
  };
}

/** The fork's `tcp:` listeners ignore this flag. */
function boundToLoopback(server: TunnelServer): Reason | undefined {
  const flag = lastFlag(server.config.line, "--data-addr");
  if (server.config.edition !== "pro-tcp" || !flag?.value || !isLoopback(flag.value.replace(/:$/, "")))
    return undefined;
  const value = flag.value.endsWith(":") ? "0.0.0.0:" : "0.0.0.0";
  return {
    explanation: "The server opens its data ports on loopback, which other pods cannot reach.",
    evidence: [flagEvidence(server, ["--data-addr"], flag.value, value)],
    fixes: [
      fix("Open the data ports to the cluster", TUNNEL_RESTART_DISTURBS, [
        editCommandLine(server, "Listen on every address.", [{ flag, value }]),
      ]),
    ],
  };
}

export const tunnelPortClosed: LinkRule = {
  scope: "link",
  code: "tunnel-port-closed",
  title: "Server cannot open the port",
  reads: { source: ["Service"] },
  alsoReads: { source: ["ConfigMap", "Deployment", "Namespace", "Pod"] },
  couldFail: "no mirror",
  explains: "any",
  yieldsToHandshake: true,
  check: (path) =>
    passagesOf(path)
      .filter(isInletsLeg)
      .flatMap(({ route, tunnel }) => {
        const { server } = tunnel;
        const reason = server && (heldBySidecar(server, tunnel) ?? httpOnly(server, tunnel) ?? boundToLoopback(server));
        if (!reason) return [];
        return {
          subject: subjectOf(server.cluster, server.workload),
          effect: "breaks",
          places: [onRoute(path, route, "tunnel-server")],
          summary: `Tunnel server ${asCode(server.workload.name)} cannot open port ${String(tunnel.listenPort)} to callers.`,
          ...reason,
        };
      }),
};
