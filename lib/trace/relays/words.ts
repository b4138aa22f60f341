// Reads and masks a relay's command line. Words keep their places, so that a fix can patch one by its index.
import { CUT, MASKED, SECRET_NAME, wordsOf, type WordPosition } from "../../model/container-words";
import type { Container } from "../../model/pod-spec";
import { baseName, type Program } from "./programs";

export interface Word {
  /** For a flag or its value, the flag's name without dashes. It is empty for a flag that is not known. */
  flag: string | undefined;
  /** What may be kept of an operand or a value. Undefined when that is nothing. */
  text: string | undefined;
  /** The word as a snapshot holds it. */
  masked: string;
  at: WordPosition;
}

function expanded(word: string, { env }: Container): string {
  return word.replace(
    /\$\((\w+)\)/g,
    (reference, name: string) =>
      (SECRET_NAME.test(name) ? undefined : env.findLast((one) => one.name === name)?.value) ?? reference,
  );
}

/** Undefined when a shell or another wrapper starts the program. */
function readWords(container: Container, program: Program): Word[] | undefined {
  const all = wordsOf(container);
  const [first] = container.command;
  if (first !== undefined && baseName(first) !== program.name) return undefined;
  let awaited: string | undefined;
  return all.map(({ word, at }, index): Word => {
    const keeping = (flag: string | undefined, prefix: string): Word => {
      const value = word.slice(prefix.length);
      const keep = flag === undefined ? program.operand : program.values[flag];
      const text = keep?.(expanded(value.endsWith(CUT) ? value.slice(0, -CUT.length) : value, container));
      return { flag, text, at, masked: `${prefix}${text === undefined ? MASKED : text === value ? text : text + CUT}` };
    };
    if (index === 0 && baseName(word) === program.name) return { flag: "", text: undefined, at, masked: program.name };
    const pending = awaited;
    awaited = undefined;
    if (pending !== undefined) return keeping(pending, "");
    const [, dashes = "", name, equals = ""] = /^(--?)([^=]*)(=?)/.exec(word) ?? [];
    if (name === undefined) return keeping(undefined, "");
    if (program.switches.test(name) && !equals) return { flag: name, text: "true", at, masked: word };
    const flag = Object.hasOwn(program.values, name) ? name : "";
    if (flag && equals) return keeping(flag, `${dashes}${name}=`);
    // A flag that is not known may take a secret, so the word after it goes too.
    if (!equals) awaited = flag;
    return { flag: "", text: undefined, at, masked: `${dashes}${flag || MASKED}${equals}` };
  });
}

export function maskRelay(container: Container, program: Program): Container {
  const words = readWords(container, program);
  const masked = (field: WordPosition["field"]): string[] =>
    words?.filter(({ at }) => at.field === field).map((word) => word.masked) ?? container[field].map(() => MASKED);
  return { ...container, command: masked("command"), args: masked("args"), env: [], dials: undefined };
}

export interface RelayCommand {
  operands: Word[];
  /** The last value of any of these flags. */
  flag: (...names: string[]) => Word | undefined;
  isWrapped: boolean;
}

export function commandOf(container: Container, program: Program): RelayCommand {
  const words = readWords(container, program);
  return {
    operands: words?.filter(({ flag }) => flag === undefined) ?? [],
    flag: (...names) => words?.findLast(({ flag }) => flag !== undefined && names.includes(flag)),
    isWrapped: words === undefined,
  };
}
