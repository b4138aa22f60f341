import type { Command } from "commander";

function takesValue(word: string, { options, commands }: Command): boolean {
  return (
    options.some(({ required, long, short }) => required && [long, short].includes(word)) ||
    commands.some((command) => takesValue(word, command))
  );
}

/** kubectl's users write `--context west diagnose`. Left so, the flags would start the default command. */
export function commandFirst(args: string[], parent: Command): string[] {
  let at = 0;
  for (let word = args[at]; word?.startsWith("-"); word = args[at]) at += takesValue(word, parent) ? 2 : 1;
  const command = parent.commands.find((one) => one.name() === args[at]);
  return command ? [command.name(), ...commandFirst(args.toSpliced(at, 1), command)] : args;
}
