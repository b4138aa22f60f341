// Takes the sidecar out of the way of a tunnel's end whose pod template belongs to a controller.
import { INJECT } from "../model/linkerd-keys";
import { refOf } from "../model/objects";
import type { Fix } from "../model/report";
import type { TunnelEnd, Uplink } from "../trace/flavours/inlets/tunnel-end";
import { TUNNEL_RESTART_DISTURBS } from "./inlets";
import { ownerNotes } from "./ownership";
import { describe, fix, inquiry, mergePatch, remove } from "./steps";
import { asCode } from "../text";

/** The operator's Tunnel has no field for pod annotations, which leaves the namespace. */
export function unmeshOperatorClient({ cluster, workload, pods }: TunnelEnd): Fix {
  const title = "Keep the operator's client out of the mesh";
  const namespace = cluster.get("Namespace", "", workload.namespace);
  const inject = namespace?.metadata.annotations?.[INJECT];
  if (!namespace || inject === undefined || inject === "disabled") {
    const advice =
      "Remove the setting that injects the sidecar, then delete the client's pods. Do not edit this Deployment: the operator rewrites it.";
    return inquiry(title, [describe(cluster, advice, workload)]);
  }
  const patchTo = (value: string): object => ({ metadata: { annotations: { [INJECT]: value } } });
  return fix(
    title,
    `${TUNNEL_RESTART_DISTURBS} Other pods in ${asCode(workload.namespace)} lose their sidecar at their next restart, unless they have their own inject annotation. Linkerd's gateway and controllers have one.`,
    [
      {
        steps: [
          mergePatch(
            cluster,
            "Turn off injection on the namespace, because the operator rewrites the client's Deployment.",
            namespace,
            patchTo("disabled"),
          ),
          ...pods.map((pod) => remove(cluster, "Replace the client's pod.", pod)),
        ],
        undo: [mergePatch(cluster, "Turn injection back on.", namespace, patchTo(inject))],
        notes: ownerNotes(cluster, refOf(namespace), `set the annotation ${asCode(INJECT)} to \`disabled\``),
      },
    ],
  );
}

export function unmeshUplinkServer({ cluster }: TunnelEnd, { tunnel }: Uplink, title: string): Fix {
  const patchTo = (value: string | null): object => ({ spec: { podAnnotations: { [INJECT]: value } } });
  return fix(title, TUNNEL_RESTART_DISTURBS, [
    {
      steps: [mergePatch(cluster, "Annotate the server's pod through the Tunnel.", tunnel, patchTo("disabled"))],
      undo: [mergePatch(cluster, "Remove the annotation.", tunnel, patchTo(null))],
      notes: ownerNotes(cluster, refOf(tunnel), `set ${asCode(INJECT)} to \`disabled\` in \`spec.podAnnotations\``),
    },
  ]);
}
