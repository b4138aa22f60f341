// What to say of a cluster that is read with a Link's credentials or a target kubeconfig, and not with the user's own.
import type { ClusterView } from "../cluster/view";
import { commandForContext, commandOfParts, shellQuote } from "../fixes/shell";
import { step } from "../fixes/steps";
import { KINDS } from "../model/kinds";
import { LINK_READABLE_KINDS } from "../model/link-credentials";
import type { FarSide } from "../model/snapshot";
import { listed } from "../text";
import type { ClusterReport, Notice } from "../model/report";

export type StateAndNotice = [state: ClusterReport["state"], notice: Notice | null];

const GENERATE = "generate a read-only kubeconfig with these commands, which --target-kubeconfig then reads";

/** One line, as every notice's command is. */
function generating(cluster: ClusterView, caller: ClusterView): Notice["commandParts"] {
  const aroundContext = ["mirrorpath kubeconfig --context ", ` --name ${shellQuote(cluster.name)} | `];
  return [
    step(cluster, "", ["mirrorpath kubeconfig account | ", ["kubectl", "apply", "-f", "-"], " && "]),
    { cluster: cluster.name, aroundContext, command: commandForContext(aroundContext, cluster.name) },
    step(caller, "", [["kubectl", "apply", "--server-side", "-f", "-"]]),
  ];
}

/** The usual advice is about the viewer's own kubeconfig, which plays no part here. */
function nextStepFor(state: ClusterReport["state"], { credentials, origin }: FarSide): string {
  const lead = credentials === "link" ? "Link the clusters again, or" : "To replace it,";
  if (state === "unauthorized") return `The credentials are from ${origin}. ${lead} ${GENERATE}.`;
  if (state === "forbidden") return `The credentials are from ${origin}. To read more, ${GENERATE}.`;
  const again = `The address is from ${origin}, and is tried again by itself. If it or the credentials are out of date, ${GENERATE}; --api-server-address gives another address.`;
  return state === "stale" ? `What is shown of it is old. ${again}` : again;
}

/** `trouble` is what would be said of any cluster that was read so. */
export function farSideState(
  cluster: ClusterView,
  farSide: FarSide,
  caller: ClusterView,
  trouble: StateAndNotice | undefined,
): StateAndNotice | undefined {
  const { name } = cluster;
  const { credentials, origin, refusal } = farSide;
  const command = commandOfParts(generating(cluster, caller));
  if (refusal !== undefined) {
    return [
      "unauthorized",
      {
        title: `No usable credentials for ${name}`,
        cause: `Nothing was sent to it, because ${origin} ${refusal}.`,
        nextStep: `Mend that, or ${GENERATE}.`,
        ...command,
      },
    ];
  }
  if (trouble) {
    const [state, notice] = trouble;
    return [state, notice && { ...notice, nextStep: nextStepFor(state, farSide), ...command }];
  }
  if (credentials !== "link") return undefined;
  const read = LINK_READABLE_KINDS.filter((kind) => cluster.snapshot.reads[kind]?.state === "read");
  return [
    "ready",
    {
      title: `Only part of ${name} is read, with its Link's credentials`,
      cause: `They show its ${listed(
        read.map((kind) => KINDS[kind].plural),
        LINK_READABLE_KINDS.length,
      )}, and not its nodes, deployments, Linkerd settings, trust roots, authorization and network policies, routes or events. Rules that need those are not checked, so a mirror can pass its probe and still be denied.`,
      nextStep: `To check them too, ${GENERATE}.`,
      ...command,
    },
  ];
}
