// The ways in which an inlets tunnel is down, as its objects show them.
import { podTrouble } from "../../cluster/pods";
import { targetPortOf, tcpPorts } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import { editCommandLine, TUNNEL_RESTART_DISTURBS } from "../../fixes/inlets";
import { setIngressPort, setTargetPort } from "../../fixes/service-ports";
import { describe, fix, inquiry } from "../../fixes/steps";
import { isVmDown, vmAddress } from "../../linkerd/inlets-operator";
import { deploymentOf, isDown } from "../../linkerd/workloads";
import type { Tunnel } from "../../model/objects";
import { qualifiedName } from "../../model/qualified-name";
import type { Fix } from "../../model/report";
import type { InletsLeg } from "../../trace/flavours/inlets";
import { tunnelClients } from "../../trace/flavours/inlets/ends";
import { missesControlPort, type ControlChannel } from "../../trace/flavours/inlets/pairing";
import type { TunnelClient, TunnelEnd } from "../../trace/flavours/inlets/tunnel-end";
import type { LinkPath, Route } from "../../trace/types";
import { evidence, subjectOf } from "../shared/evidence";
import { notRunning } from "../shared/not-running";
import { carrierIsDown, passagesOf } from "../shared/passages";
import { onRoute } from "../shared/places";
import type { Fault } from "../shared/rule";
import { controlLeadsNowhere, serversOutnumberClients } from "../shared/tunnel-ends";
import { deniesOwnUpstream, flagEvidence, hasInletsClient } from "./passages";
import { asCode } from "../../text";

function endIsDown(path: LinkPath, route: Route, end: TunnelEnd, isGuessed = false): Fault {
  const { cluster, workload, pods, config } = end;
  return {
    subject: subjectOf(cluster, workload),
    effect: isGuessed ? "suspect" : "breaks",
    places: [onRoute(path, route, config.role === "client" ? "tunnel-client" : "tunnel-server")],
    summary: `Tunnel ${config.role} ${asCode(workload.name)} in ${asCode(cluster.name)} has no ready pod.`,
    explanation:
      "Every port of the tunnel is down. A client exits when it cannot reach its server, which shows as restarts.",
    // A controller would revert a change of its Deployment's replicas.
    ...notRunning(cluster, pods, (end.operator ?? end.uplink) ? undefined : deploymentOf(end), workload),
  };
}

function vmIsDown(path: LinkPath, route: Route, cluster: ClusterView, vm: Tunnel, isGuessed = false): Fault {
  const { hostStatus } = vm.status;
  return {
    subject: subjectOf(cluster, vm),
    effect: !isGuessed && hostStatus ? "breaks" : "suspect",
    places: [onRoute(path, route, "tunnel-server")],
    summary: `The VM of the inlets operator's Tunnel ${asCode(vm.metadata.name)} in ${asCode(cluster.name)} is not active.`,
    explanation: "The tunnel server runs on that VM. A new VM has a new address, which you must then put in the Link.",
    evidence: [evidence(cluster, vm, "status.hostStatus", hostStatus, "active")],
    fixes: [
      inquiry(
        "Find out why the VM is not active",
        [describe(cluster, "Read the Tunnel's status and Events.", vm)],
        ["The operator's log has the cloud's response, such as a rejected key or an exceeded quota."],
      ),
    ],
  };
}

/** The operator writes the client's URL once, and again only when the Service's ports change. */
function dialsFormerVm(path: LinkPath, route: Route, client: TunnelClient): Fault | undefined {
  const { cluster, workload, config, operator } = client;
  const [address, flag] = [vmAddress(operator?.tunnel), config.urlFlag];
  if (!operator?.tunnel || address === undefined || !config.url || config.url.host === address) return undefined;
  return {
    subject: subjectOf(cluster, workload),
    effect: "breaks",
    places: [onRoute(path, route, "tunnel-client")],
    summary: `Tunnel client ${asCode(workload.name)} connects to ${asCode(config.url.host)}. The Tunnel's VM is at ${asCode(address)}.`,
    explanation: "The server on the VM has no client, so no tunnelled port is open.",
    evidence: [flagEvidence(client, ["--url"], config.url.host, address)],
    fixes: [
      ...(flag?.value === undefined
        ? []
        : [
            fix("Point the client to the VM's address", TUNNEL_RESTART_DISTURBS, [
              editCommandLine(client, "Fix the host in the client's URL.", [
                { flag, value: flag.value.replace(config.url.host, address) },
              ]),
            ]),
          ]),
      inquiry(
        "Make the operator recreate the client",
        [describe(cluster, "Compare the Tunnel's `status.hostIP` with the client's URL.", operator.tunnel)],
        [
          "The operator rewrites the client when the Service's ports change. Deleting the Tunnel also works, but replaces the VM and its address.",
        ],
      ),
    ],
  };
}

/** Such a client is paired only when the Tunnel that it names is known not to exist. */
function namesOtherTunnel(path: LinkPath, route: Route, client: TunnelClient, server: TunnelEnd): Fault | undefined {
  const { tunnelName, urlFlag: flag } = client.config;
  const wanted = qualifiedName(server.workload);
  if (tunnelName === undefined || tunnelName === wanted || flag?.value === undefined) return undefined;
  const value = flag.value.replace(/^(\w+:\/\/[^/]+).*/, (_, origin: string) => `${origin}/${wanted}`);
  return {
    subject: subjectOf(client.cluster, client.workload),
    effect: "suspect",
    places: [onRoute(path, route, "tunnel-client")],
    summary: `Tunnel client ${asCode(client.workload.name)} asks for Tunnel ${asCode(tunnelName)}, which does not exist in ${asCode(server.cluster.name)}.`,
    explanation:
      "Uplink's router finds a client's server by the path in the client's URL. No other client of this server was found.",
    evidence: [flagEvidence(client, ["--url"], flag.value, value)],
    fixes: [
      fix(
        "Put the Link's Tunnel in the client's URL",
        TUNNEL_RESTART_DISTURBS,
        [editCommandLine(client, "Fix the path in the client's URL.", [{ flag, value }])],
        [`The client's token belongs to ${asCode(wanted)}.`],
      ),
    ],
  };
}

function leadToControlPort({ server, ingress, service, servicePort }: ControlChannel): Fix {
  const { cluster, config, spec } = server;
  const title = "Route the client's URL to the control port";
  const disturbs = "None. The tunnel is already down.";
  const right = tcpPorts(service).find((port) => targetPortOf(port, spec) === config.controlPort)?.port;
  // An Ingress that names another of the Service's ports must not take that port from the data.
  if (ingress && right !== undefined)
    return fix(title, disturbs, [setIngressPort(cluster, ingress, service, servicePort, right)]);
  if (servicePort && config.controlPort !== undefined)
    return fix(title, disturbs, [setTargetPort({ cluster, service }, servicePort, config.controlPort)]);
  return inquiry(title, [
    describe(cluster, "The Service port in the client's URL must point to the server's control port.", service),
    ...(ingress ? [describe(cluster, "The Ingress must use that Service port.", ingress)] : []),
  ]);
}

function controlPortMissed(path: LinkPath, route: Route, channel: ControlChannel): Fault {
  const { server, ingress, service, podPort } = channel;
  const { cluster, workload, config } = server;
  const subject = ingress ?? service;
  const controlPort = String(config.controlPort ?? "the server's control port");
  return {
    subject: subjectOf(cluster, subject),
    effect: "breaks",
    places: [onRoute(path, route, ingress ? "ingress" : "tunnel-client")],
    summary: `The tunnel client's URL does not reach the control port of ${asCode(workload.name)}.`,
    explanation: "The client cannot open its WebSocket, so no tunnelled port is open.",
    evidence: [
      evidence(
        cluster,
        subject,
        ingress ? "service.port" : "spec.ports",
        `leads to ${podPort === undefined ? "no pod port" : `pod port ${podPort}`}`,
        controlPort,
      ),
    ],
    fixes: [leadToControlPort(channel)],
  };
}

/** Then the exits are a symptom, and tunnel-upstream-wrong has the cause. */
function exitsOverDenial(path: LinkPath, client: TunnelEnd): boolean {
  const hasExited = client.pods.some((pod) => ["Completed", "CrashLoopBackOff"].includes(podTrouble(pod)));
  const own = passagesOf(path)
    .filter(hasInletsClient)
    .filter(({ last }) => last.host === client);
  return hasExited && own.some((passage) => passage.landing && deniesOwnUpstream(passage));
}

export function inletsOutages(path: LinkPath, route: Route, { tunnel, relay }: InletsLeg): Fault[] {
  const { server, client, channel } = tunnel;
  const vm = tunnel.vm ?? client?.operator?.tunnel;
  // A client crashes when its server is down or out of reach, so those come first and stand alone.
  const beforeClient =
    (vm && path.target && isVmDown(path.target, vm) && vmIsDown(path, route, path.target, vm, relay.isGuessed)) ||
    (client && dialsFormerVm(path, route, client)) ||
    (server && isDown(server) && endIsDown(path, route, server)) ||
    (channel?.router &&
      isDown(channel.router) &&
      carrierIsDown(path, route, "ingress", "uplink's router", channel.router)) ||
    (server && client && namesOtherTunnel(path, route, client, server)) ||
    (channel && missesControlPort(channel) && controlPortMissed(path, route, channel));
  if (beforeClient) return [beforeClient];
  if (!client) return [];
  const isOwnServer = server && !server.uplink;
  const cutOff = isOwnServer
    ? controlLeadsNowhere(path, route, "tunnel-client", server, client, client.config.url)
    : [];
  if (cutOff.length > 0) return cutOff;
  if (isDown(client) && !exitsOverDenial(path, client)) return [endIsDown(path, route, client, relay.isGuessed)];
  const clientPods = tunnelClients(client.cluster)
    .filter(({ config }) => config.url?.host === client.config.url?.host)
    .flatMap(({ pods }) => pods).length;
  return isOwnServer ? serversOutnumberClients(path, route, "tunnel-client", server, clientPods) : [];
}
