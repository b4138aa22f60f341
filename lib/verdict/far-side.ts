// What to say of a cluster that is read with a Link's credentials or a target kubeconfig, and not with the user's own.
import type { ClusterView } from "../cluster/view";
import { commandOfParts, shellQuote } from "../fixes/shell";
import { step } from "../fixes/steps";
import { KINDS } from "../model/kinds";
import { LINK_READABLE_KINDS } from "../model/link-credentials";
import type { FarSide } from "../model/snapshot";
import { asCode, listed } from "../text";
import type { ClusterReport, Notice } from "../model/report";
import { inContextOf, type StateAndNotice } from "./notice";
import { staleRead } from "./read-notices";

const GENERATE = "generate a read-only kubeconfig with these commands, which `--target-kubeconfig` then reads";

/** One line, as every notice's command is. */
export function generatingKubeconfig(target: string, caller: ClusterView): Notice["commandParts"] {
  return [
    inContextOf(target, "mirrorpath kubeconfig account | kubectl --context ", " apply -f - && "),
    inContextOf(target, "mirrorpath kubeconfig --context ", ` --name ${shellQuote(target)} | `),
    step(caller, "", [["kubectl", "apply", "--server-side", "-f", "-"]]),
  ];
}

/** The usual advice is about the viewer's own kubeconfig, which plays no part here. */
function nextStepFor(state: ClusterReport["state"], { credentials, origin }: FarSide): string {
  const lead = credentials === "link" ? "Link the clusters again, or" : "To replace it,";
  if (state === "unauthorized") return `The credentials are from ${origin}. ${lead} ${GENERATE}.`;
  if (state === "forbidden") return `The credentials are from ${origin}. To read more, ${GENERATE}.`;
  return `The address is from ${origin}. mirrorpath keeps trying it. If the address or the credentials have changed, ${GENERATE}. \`--api-server-address\` sets another address.`;
}

/** `trouble` is what would be said of any cluster that was read so. */
export function farSideState(
  cluster: ClusterView,
  farSide: FarSide,
  caller: ClusterView,
  trouble: StateAndNotice | undefined,
): StateAndNotice | undefined {
  const name = asCode(cluster.name);
  const { credentials, origin, refusal } = farSide;
  const command = commandOfParts(generatingKubeconfig(cluster.name, caller));
  if (refusal !== undefined) {
    return [
      "unauthorized",
      {
        title: `No usable credentials for ${name}`,
        cause: `Nothing was sent to the cluster, because ${origin} ${refusal}.`,
        nextStep: `Fix that, or ${GENERATE}.`,
        ...command,
      },
    ];
  }
  if (trouble) {
    const [state, notice] = trouble;
    return [
      state,
      notice && { ...notice, nextStep: nextStepFor(staleRead(cluster)?.failure ?? state, farSide), ...command },
    ];
  }
  if (credentials !== "link") return undefined;
  const read = LINK_READABLE_KINDS.filter((kind) => cluster.snapshot.reads[kind]?.state === "read");
  return [
    "ready",
    {
      title: `Only part of ${name} is read, with its Link's credentials`,
      cause: `The credentials show ${listed(
        read.map((kind) => KINDS[kind].plural),
        LINK_READABLE_KINDS.length,
      )}. Policies, routes, trust roots, Linkerd's settings, nodes, deployments and events are not checked. A mirror can pass its probe and still be denied.`,
      nextStep: `To check them too, ${GENERATE}.`,
      ...command,
    },
  ];
}
