import type { Fix } from "../model/report";

/** As `step` writes it: one shell word, between the tool and its context. */
const OWN_KUBECONFIG = /(?<=\b(?:kubectl|linkerd|diagnose)) --kubeconfig (?:'[^']*'|\\'|[^\s'])+(?= --)/g;

/** For text that goes to other people, who do not have this user's files. */
export function withoutOwnKubeconfig(text: string): string {
  return text.replace(OWN_KUBECONFIG, "");
}

/** Commands that only read are a next step, not a fix. */
export function changesNothing({ steps }: Fix): boolean {
  return steps.every(({ change, isReadOnly }) => change === null && isReadOnly);
}
