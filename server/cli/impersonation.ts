import { Option, type Command } from "commander";
import { InputError } from "../input-error";
import { impersonatedGroups } from "./linkerd-flags";
import type { CommonOptions } from "./options";

/** Adds kubectl's --as and --as-group to a command that reads clusters. */
export function withImpersonation(command: Command): Command {
  return command
    .option("--as <user>", "read the kubeconfig's contexts as this user")
    .addOption(
      new Option("--as-group <group>", "read them as a member of this group; repeatable").argParser(impersonatedGroups),
    )
    .hook("preAction", () => {
      const { as, asGroup = [], from, context, demo } = command.opts<CommonOptions & { demo?: boolean }>();
      if (!as && asGroup.length > 0) throw new InputError("--as-group needs a user too. Name one with --as.");
      if (as && (demo || (from.length > 0 && context.length === 0)))
        throw new InputError("--as needs a live cluster: a dump or snapshot has no permissions to check.");
    });
}
