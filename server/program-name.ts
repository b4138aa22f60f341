// The program is also `kubectl mirrorpath` and `linkerd mirrorpath`. A hint names it as the user did.
const SUGGESTED =
  /(?<=\b(?:[Rr]un|[Ss]ee|[Tt]ry|with|from|of|or|by) )mirrorpath(?= (?:serve|diagnose|snapshot|incidents|explain|prober|(?:un)?install|kubeconfig)\b)/g;

let name = "mirrorpath";

export function setProgramName(calledAs: string): void {
  name = calledAs;
}

/** A command line to suggest, such as `kubectl mirrorpath explain CODE`. */
export function ownCommand(words: string): string {
  return `${name} ${words}`;
}

/** Puts that name into the commands that a message suggests. It leaves the noun alone, as in "not a mirrorpath snapshot". */
export function withOwnName(message: string): string {
  return message.replace(SUGGESTED, name);
}
