import { InvalidArgumentError, Option, type Command } from "commander";
import { InputError } from "../input-error";
import type { ProbeMode } from "../probes/scheduler";
import type { SourceOptions } from "../sources/open";

export interface CommonOptions extends SourceOptions {
  probes: ProbeMode;
}

export function repeatable(value: string, earlier: string[]): string[] {
  return [...earlier, value];
}

function target(value: string, earlier: Record<string, string>): Record<string, string> {
  const [, link, context] = /^([^=]+)=(.+)$/.exec(value) ?? [];
  if (link === undefined || context === undefined) throw new InvalidArgumentError("Write it as LINK=CONTEXT.");
  return { ...earlier, [link]: context };
}

export function numberFrom(least: number, most: number): (value: string) => number {
  return (value) => {
    const number = /^\d+$/.test(value) ? Number(value) : NaN;
    if (!(number >= least && number <= most))
      throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
    return number;
  };
}

export function withCommonOptions(command: Command): Command {
  return command
    .option("--kubeconfig <path>", "the kubeconfig (default: KUBECONFIG, or ~/.kube/config)")
    .addOption(
      new Option("--context <name>", "a context to read; repeatable")
        .argParser(repeatable)
        .default([], "the current one, and those that its Links match"),
    )
    .addOption(
      new Option("--target <link=context>", "which cluster a Link leads to; repeatable")
        .argParser(target)
        .default({}, "matched by name or evidence"),
    )
    .addOption(
      new Option("--from <[name=]path>", "a cluster's kubectl dump (repeatable), or with no name a snapshot")
        .argParser(repeatable)
        .default([], "none"),
    )
    .addOption(
      new Option("--probes <mode>", "direct declares that this process is on the calling cluster's network")
        .choices(["auto", "direct", "pod", "off"])
        .default("auto"),
    )
    .option("--cluster-name <name>", "what to call the cluster when running in one of its pods", "local")
    .option(
      "--timeout <seconds>",
      "how long an API server or credential plugin may keep silent",
      numberFrom(1, 3600),
      10,
    )
    .hook("preAction", (self) => {
      if (self.opts<CommonOptions>().probes === "pod") {
        throw new InputError(
          "--probes pod needs an in-cluster prober, which this version does not have. Use auto, direct or off.",
        );
      }
    });
}
