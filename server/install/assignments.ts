// Helm's --set: a.b=1,c={x,y},d[0].e=true, where a backslash takes the next character as it is.
import { isRecord } from "@/lib/model/fields";
import { InputError } from "../input-error";
import { type Values } from "./values";

const ASSIGNMENT = /((?:\\.|[^\\=,])+)=(?:\{((?:\\.|[^\\}])*)\}|((?!\{)(?:\\.|[^\\,])*))(?:,|$)/gsy;
const STEP = /((?:\\.|[^\\.[])+)((?:\[\d{1,3}\])*)(?:\.(?!$)|$)/gsy;
const ITEM = /(?:\\.|[^\\,])+/gs;

function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, "$1");
}

function typed(text: string): unknown {
  return /^(true|false|null|0|-?[1-9]\d{0,14})$/i.test(text) ? JSON.parse(text.toLowerCase()) : text;
}

/** The matches of a sticky pattern, which must cover the text. Errors never quote it, as it may hold a password. */
function partsOf(text: string, pattern: RegExp): RegExpExecArray[] {
  const parts = [...text.matchAll(pattern)];
  if (text === "" || parts.map(([whole]) => whole).join("") !== text)
    throw new InputError("Write --set as KEY=VALUE, KEY={ONE,TWO} or KEY[0].FIELD=VALUE. Write a comma as \\,");
  return parts;
}

function withValue(within: unknown, [step, ...rest]: (string | number)[], value: unknown): unknown {
  if (step === undefined) return value;
  if (typeof step === "string") {
    const map = isRecord(within) ? within : {};
    return { ...map, [step]: withValue(map[step], rest, value) };
  }
  const list: unknown[] = Array.isArray(within) ? within : [];
  return Array.from({ length: Math.max(list.length, step + 1) }, (_, index) =>
    index === step ? withValue(list[step], rest, value) : (list[index] ?? null),
  );
}

export function assigned(values: Values, assignments: string, { asStrings = false } = {}): Values {
  const valueOf = (text: string): unknown => (asStrings ? unescaped(text) : typed(unescaped(text)));
  return partsOf(assignments, ASSIGNMENT).reduce((earlier, [, key = "", list, scalar = ""]) => {
    const path = partsOf(key, STEP).flatMap(([, name = "", indexes = ""]) => [
      unescaped(name),
      ...(indexes.match(/\d+/g) ?? []).map(Number),
    ]);
    const value = list === undefined ? valueOf(scalar) : (list.match(ITEM) ?? []).map(valueOf);
    return withValue(earlier, path, value) as Values;
  }, values);
}
