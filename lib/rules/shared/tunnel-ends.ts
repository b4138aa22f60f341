// The faults that any tunnel with a server and a client can have.
import { TUNNEL_RESTART_DISTURBS } from "../../fixes/inlets";
import { ownerNotes } from "../../fixes/ownership";
import { fix, mergePatch } from "../../fixes/steps";
import { deploymentOf, isBehind, isDown, workloadBehind, type Workload } from "../../linkerd/workloads";
import type { HopId } from "../../model/report";
import type { HostPort } from "../../net/ports";
import { approachesTo } from "../../trace/relays/approaches";
import type { LinkPath, Route } from "../../trace/types";
import { evidence, subjectOf } from "./evidence";
import { selectsNothing } from "./not-running";
import { onRoute } from "./places";
import type { Fault } from "./rule";
import { asCode, plural } from "../../text";

/** A client connects to one pod of its server. */
export function serversOutnumberClients(
  path: LinkPath,
  route: Route,
  into: HopId,
  server: Workload,
  clientPods: number,
): Fault[] {
  const { cluster, workload } = server;
  // The wanted number, because a rollout has an extra pod for a moment.
  const count = deploymentOf(server)?.spec.replicas ?? 1;
  if (clientPods === 0 || count <= clientPods) return [];
  const replicas = (value: number): object => ({ spec: { replicas: value } });
  return [
    {
      subject: `${subjectOf(cluster, workload)}/replicas`,
      effect: "degrades",
      title: "Server pod has no client",
      places: [onRoute(path, route, into)],
      summary: `Tunnel server ${asCode(workload.name)} has ${count} pods, but only ${plural(clientPods, "client pod")}.`,
      explanation:
        "Each client connects to one server pod. Calls that reach a server pod with no client find its ports closed.",
      evidence: [evidence(cluster, workload, "spec.replicas", count, 1)],
      fixes: [
        fix("Run one tunnel server", TUNNEL_RESTART_DISTURBS, [
          {
            steps: [mergePatch(cluster, `Scale ${asCode(workload.name)} to one pod.`, workload, replicas(1))],
            undo: [mergePatch(cluster, `Scale ${asCode(workload.name)} back up.`, workload, replicas(count))],
            notes: ownerNotes(cluster, workload, "run one replica"),
          },
        ]),
      ],
    },
  ];
}

/** The client's URL leads to a Service beside its server that selects no pod. */
export function controlLeadsNowhere(
  path: LinkPath,
  route: Route,
  into: HopId,
  server: Workload,
  client: Workload,
  url: HostPort | undefined,
): Fault[] {
  const { cluster, workload } = server;
  const services = approachesTo([cluster], url).map(({ service }) => service);
  if (services.some((one) => isBehind(server, one))) return [];
  const service = services.find(
    (one) => one.metadata.namespace === workload.namespace && one.spec.selector && !workloadBehind(cluster, one),
  );
  if (!service) return [];
  const fault: Fault = {
    subject: subjectOf(cluster, service),
    effect: isDown(client) ? "breaks" : "risk",
    title: "Control Service selects no pod",
    places: [onRoute(path, route, into)],
    summary: `The tunnel client's URL points to Service ${asCode(service.metadata.name)}, which selects no pod.`,
    explanation:
      "An open connection can keep working. When that connection ends, the client cannot reconnect, and every port of the tunnel goes down.",
    ...selectsNothing(service, server),
  };
  // It is a risk while the old connection lasts, and the cause once a probe fails.
  return [fault, { ...fault, effect: "suspect" }];
}
