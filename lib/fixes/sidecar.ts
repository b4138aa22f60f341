// Takes the sidecar out of the way of a tunnel's end whose pod template belongs to a controller.
import { INJECT } from "../model/linkerd-keys";
import { refOf } from "../model/objects";
import type { Fix } from "../model/report";
import type { TunnelEnd, Uplink } from "../trace/flavours/inlets/tunnel-end";
import { TUNNEL_RESTART_DISTURBS } from "./inlets";
import { ownerNotes } from "./ownership";
import { describe, fix, inquiry, mergePatch, remove } from "./steps";

/** The operator's Tunnel has no field for pod annotations, which leaves the namespace. */
export function unmeshOperatorClient({ cluster, workload, pods }: TunnelEnd): Fix {
  const title = "Keep the operator's client out of the mesh";
  const namespace = cluster.get("Namespace", "", workload.namespace);
  const inject = namespace?.metadata.annotations?.[INJECT];
  if (!namespace || inject === undefined || inject === "disabled") {
    const advice = `Find what asks for the sidecar, take that away, and delete the client's pods. The operator rewrites this Deployment, so an edit of it does not last.`;
    return inquiry(title, [describe(cluster, advice, workload)]);
  }
  const patchTo = (value: string): object => ({ metadata: { annotations: { [INJECT]: value } } });
  return fix(
    title,
    `${TUNNEL_RESTART_DISTURBS} Other pods in ${workload.namespace} lose their sidecar when they next restart, unless they have the annotation themselves, as Linkerd's gateway and controllers do.`,
    [
      {
        steps: [
          mergePatch(
            cluster,
            "The operator rewrites its Deployment, so turn injection off on the namespace.",
            namespace,
            patchTo("disabled"),
          ),
          ...pods.map((pod) => remove(cluster, "Replace the client's pod.", pod)),
        ],
        undo: [mergePatch(cluster, "Turn injection on again.", namespace, patchTo(inject))],
        notes: ownerNotes(cluster, refOf(namespace), `set the annotation ${INJECT} to "disabled"`),
      },
    ],
  );
}

export function unmeshUplinkServer({ cluster }: TunnelEnd, { tunnel }: Uplink, title: string): Fix {
  const patchTo = (value: string | null): object => ({ spec: { podAnnotations: { [INJECT]: value } } });
  return fix(title, TUNNEL_RESTART_DISTURBS, [
    {
      steps: [mergePatch(cluster, "Have uplink annotate the server's pod.", tunnel, patchTo("disabled"))],
      undo: [mergePatch(cluster, "Take the annotation away.", tunnel, patchTo(null))],
      notes: ownerNotes(cluster, refOf(tunnel), `set ${INJECT} to "disabled" in spec.podAnnotations`),
    },
  ]);
}
