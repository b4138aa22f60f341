// A notice says why a cluster shows less than it should, and what to do about that.
import type { ClusterView } from "../cluster/view";
import { commandForContext, commandOfParts, shellQuote } from "../fixes/shell";
import { step, type Stage } from "../fixes/steps";
import type { ClusterReport, Notice } from "../model/report";

export type StateAndNotice = [state: ClusterReport["state"], notice: Notice | null];

export function notice(cluster: ClusterView, title: string, cause: string, nextStep: string, command?: Stage): Notice {
  return { title, cause, nextStep, ...commandOfParts(command ? [step(cluster, "", [command])] : []) };
}

/** A part of a command, with the cluster's kubectl context between `before` and `after`. */
export function inContextOf(cluster: string, before: string, after = ""): Notice["commandParts"][number] {
  const aroundContext = [before, after];
  return { cluster, aroundContext, command: commandForContext(aroundContext, cluster) };
}

/** With the kubeconfig that this run was given, since the default one may have other clusters. */
export function diagnoseCommand({ access }: ClusterView): string {
  return `mirrorpath diagnose${access?.kubeconfig ? ` --kubeconfig ${shellQuote(access.kubeconfig)}` : ""}`;
}
