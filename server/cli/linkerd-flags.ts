// The global flags of the linkerd CLI, which it requires of an extension's install, uninstall and check.
import { Option, type Command } from "commander";

/** `linkerd check` hands its groups on as one list in brackets, which is CSV: `[]` or `[dev,"a,b"]`. */
export function impersonatedGroups(value: string, earlier: string[] = []): string[] {
  const list = /^\[(.*)\]$/s.exec(value)?.[1];
  if (list === undefined) return [...earlier, value];
  const groups = [...list.matchAll(/"((?:[^"]|"")*)"|[^,]+/g)].map(
    ([plain, quoted]) => quoted?.replaceAll('""', '"') ?? plain,
  );
  return [...earlier, ...groups];
}

/**
 * Adds those that the command lacks, so call it after the command's own. They are left out of its help, which is right
 * for one that asks no cluster anything. A command that does ask must declare and honour those that say whom, and as whom.
 */
export function withLinkerdFlags(command: Command): Command {
  const flags = [
    new Option("--kubeconfig <path>"),
    new Option("--context <name>"),
    new Option("--as <user>"),
    new Option("--as-group <group>").argParser(impersonatedGroups),
    new Option("-L, --linkerd-namespace <name>"),
    new Option("--api-addr <address>"),
    new Option("--verbose"),
  ];
  for (const flag of flags) {
    if (!command.options.some(({ long }) => long === flag.long)) command.addOption(flag.hideHelp());
  }
  return command;
}
