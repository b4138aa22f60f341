// Reads an inlets container's command line, and masks all of it that is not needed for tracing.
import { CUT, MASKED, SECRET_NAME, wordsOf, type WordPosition } from "../../../model/container-words";
import type { Container } from "../../../model/pod-spec";

const IMAGE = /(^|\/)inlets(-pro)?(:[^/]*|@[^/]*)?$/;
const PROGRAM = /^([\w./-]*\/)?inlets(-pro)?$/;
const SUBCOMMANDS = new Set(["client", "server", "tcp", "http", "uplink"]);

/** These take a value only after `=`. */
const BOOLEAN_FLAGS = new Set([
  "--auto-tls",
  "--insecure",
  "--strict-forwarding",
  "--print-token",
  "--disable-transport-wrapping",
]);

/** The flags whose values are kept. */
const TRACED_FLAGS = new Set([
  ...BOOLEAN_FLAGS,
  ...["--url", "--remote", "--connect", "-r", "--upstream", "-u"],
  ...["--port", "-p", "--ports", "--tcp-ports", "--control-port", "-c", "--data-addr"],
]);

export interface Flag {
  name: string;
  /** With `$(VAR)` expanded. Undefined when it comes from a Secret or is masked. */
  value: string | undefined;
  /** The word that holds the value, and what stands before the value in that word. */
  at: WordPosition;
  word: string;
  prefix: string;
}

export interface CommandLine {
  subcommands: string[];
  flags: Flag[];
}

export function isInlets({ image, command }: Container): boolean {
  return IMAGE.test(image) || PROGRAM.test(command[0] ?? "");
}

const REFERENCE = /\$\((\w+)\)/g;

function expand(value: string, { env }: Container): string | undefined {
  const expanded = value
    .replace(CUT, "")
    .replace(REFERENCE, (whole, name) => env.find((one) => one.name === name)?.value ?? whole);
  return expanded.includes("$") || expanded.includes(MASKED) ? undefined : expanded;
}

export function parseCommandLine(container: Container): CommandLine {
  const line: CommandLine = { subcommands: [], flags: [] };
  let awaitingValue: string | undefined;
  for (const { word, at } of wordsOf(container)) {
    const add = (name: string, prefix: string, value = word.slice(prefix.length)): void => {
      line.flags.push({ name, value: expand(value, container), at, word, prefix });
    };
    const [prefix, name] = /^(--[a-z][a-z-]*(?==|$)|-[a-z])=?/.exec(word) ?? [];
    const pending = awaitingValue;
    awaitingValue = undefined;
    // A boolean flag that we do not know must not swallow the flag after it.
    if (pending !== undefined && (SECRET_NAME.test(pending) || !word.startsWith("--"))) add(pending, "");
    else if (prefix === undefined || name === undefined) {
      if (SUBCOMMANDS.has(word)) line.subcommands.push(word);
    } else if (word !== name) add(name, prefix);
    else if (BOOLEAN_FLAGS.has(name)) add(name, `${name}=`, "true");
    else awaitingValue = name;
  }
  return line;
}

/** What sets a URL's password or query apart. */
const MAY_HOLD_CREDENTIALS = /[@?#]/;

function withoutCredentials(value: string): string {
  // A password may hold a comma, so a list cannot be taken apart safely.
  if (value.includes(",") || /[?#].*@/.test(value)) return MASKED;
  return `${value.replace(/^(\w+:\/\/)?.*@/, "$1").replace(/[?#].*/, "")}${CUT}`;
}

function maskWord(word: string, flag: Flag | undefined): string {
  if (!flag)
    return SUBCOMMANDS.has(word) || PROGRAM.test(word) || /^(--[a-z][a-z-]*|-[a-z])$/.test(word) ? word : MASKED;
  // White space means that several flags were pasted into one word, and a token may be among them.
  const isKept = TRACED_FLAGS.has(flag.name) && !/(?<!,)\s|\s-/.test(word.trim());
  if (!isKept) return `${flag.prefix}${MASKED}`;
  return MAY_HOLD_CREDENTIALS.test(word) ? `${flag.prefix}${withoutCredentials(word.slice(flag.prefix.length))}` : word;
}

export function maskInlets(container: Container): Container {
  const { flags } = parseCommandLine(container);
  const masked = (field: WordPosition["field"]): string[] =>
    container[field].map((word, index) =>
      maskWord(
        word,
        flags.find(({ at }) => at.field === field && at.index === index),
      ),
    );
  const kept = { ...container, command: masked("command"), args: masked("args") };
  const referenced = wordsOf(kept).flatMap(({ word }) =>
    word.endsWith(CUT) ? [] : [...word.matchAll(REFERENCE)].map(([, name]) => name),
  );
  const env = container.env
    .filter(({ name }) => name === "PORT" || (referenced.includes(name) && !SECRET_NAME.test(name)))
    .map(({ name, value }) => ({ name, value: /[@?#\s]/.test(value ?? "") ? undefined : value }));
  return { ...kept, env };
}
