// Those of Go's, Sprig's and Helm's template functions that the chart calls.
import { dump } from "js-yaml";
import { isRecord } from "@/lib/model/fields";
import { InputError } from "../input-error";

export type TemplateFunction = (...args: unknown[]) => unknown;

export function isTrue(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** Go would print a missing value, a list or a map in a form of its own. The chart has no use for that. */
export function textOf(value: unknown): string {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return String(value);
  throw new Error(`${JSON.stringify(value)} cannot be printed`);
}

export function fieldOf(value: unknown, name: string): unknown {
  if (!isRecord(value)) throw new Error(`${JSON.stringify(value)} has no field ${name}`);
  return Object.hasOwn(value, name) ? value[name] : undefined;
}

function printf(format: unknown, ...args: unknown[]): string {
  return textOf(format).replace(/%.?/g, (verb) => {
    if (verb !== "%s") throw new Error(`printf's ${verb} is not understood`);
    return textOf(args.shift());
  });
}

function dig(...args: unknown[]): unknown {
  const [fallback, map] = args.splice(-2);
  return args.reduce((value, key) => (isRecord(value) ? fieldOf(value, textOf(key)) : undefined), map) ?? fallback;
}

export const FUNCTIONS: Record<string, TemplateFunction> = {
  and: (...args) => args.find((value, index) => !isTrue(value) || index === args.length - 1),
  or: (...args) => args.find((value, index) => isTrue(value) || index === args.length - 1),
  not: (value) => !isTrue(value),
  eq: (first, ...others) => others.includes(first),
  default: (fallback, value) => (isTrue(value) ? value : fallback),
  ternary: (yes, no, condition) => (isTrue(condition) ? yes : no),
  dict: (...args) =>
    Object.fromEntries(args.flatMap((key, index) => (index % 2 === 0 ? [[textOf(key), args[index + 1]]] : []))),
  hasKey: (map, key) => fieldOf(map, textOf(key)) !== undefined,
  dig,
  printf,
  quote: (value) => JSON.stringify(textOf(value)),
  contains: (part, text) => textOf(text).includes(textOf(part)),
  replace: (old, replacement, text) => textOf(text).split(textOf(old)).join(textOf(replacement)),
  trunc: (length, text) => textOf(text).slice(0, Number(length)),
  trimSuffix: (suffix, text) =>
    textOf(text).endsWith(textOf(suffix)) ? textOf(text).slice(0, -textOf(suffix).length) : text,
  nindent: (width, text) => `\n${textOf(text)}`.replaceAll("\n", `\n${" ".repeat(Number(width))}`),
  toYaml: (value) => dump(value, { lineWidth: -1, noRefs: true }).replace(/\n$/, ""),
  // As in `helm template`, there is no cluster to ask.
  lookup: () => ({}),
  fail: (message) => {
    throw new InputError(textOf(message));
  },
};
