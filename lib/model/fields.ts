// Cluster objects arrive half-written or hand-edited. A field of the wrong type reads as absent.
// Nothing here can fail, so these are plain functions: a schema library took twice as long as parsing the JSON.

import { NONE } from "../collections";

/** Reads one field, or a section of fields, out of a raw object. */
export class Field<T> {
  constructor(readonly parse: (value: unknown) => T) {}

  transform<U>(change: (value: T) => U): Field<U> {
    const { parse } = this;
    return new Field((value) => change(parse(value)));
  }
}

export type Output<F> = F extends Field<infer T> ? T : never;

type Shape = Record<string, { parse: (value: unknown) => unknown }>;
type Parsed<S extends Shape> = { [Key in keyof S]: ReturnType<S[Key]["parse"]> };
type MayBeAbsent<T> = { [Key in keyof T]: undefined extends T[Key] ? Key : never }[keyof T];
type Flat<T> = { readonly [Key in keyof T]: T[Key] };
type Section<S extends Shape, T = Parsed<S>> = Flat<Omit<T, MayBeAbsent<T>> & Partial<Pick<T, MayBeAbsent<T>>>>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function scalarText(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  return typeof value === "number" || typeof value === "boolean" ? String(value) : undefined;
}

function textEntries(value: unknown): Readonly<Record<string, string>> | undefined {
  if (!isRecord(value)) return undefined;
  const entries = { ...value };
  for (const key in entries) if (typeof entries[key] !== "string") entries[key] = scalarText(entries[key]) ?? "";
  return entries as Record<string, string>;
}

export const text = new Field(scalarText);
export const requiredText = new Field((value) => scalarText(value) ?? "");
export const textMap = new Field(textEntries);
export const integer = new Field((value) => {
  const number = typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value;
  return typeof number === "number" && Number.isInteger(number) ? number : undefined;
});
export const flag = new Field((value) => (typeof value === "boolean" ? value : undefined));
export const numberOrName = new Field((value) =>
  typeof value === "string" || (typeof value === "number" && Number.isFinite(value)) ? value : undefined,
);

export function constant<const T extends string>(value: T): Field<T> {
  return new Field(() => value);
}

export function oneOf<const T extends string>(words: T[]): Field<T | undefined> {
  return new Field((value) => words.find((word) => word === value));
}

const NO_FIELDS: Record<string, unknown> = {};

/** Has the given fields in the given order, but for those that are absent. */
export function section<S extends Shape>(shape: S): Field<Section<S>> {
  const fields = Object.entries(shape).map(([key, { parse }]) => ({ key, parse }));
  return new Field((value) => {
    const given = isRecord(value) ? value : NO_FIELDS;
    const kept: Record<string, unknown> = {};
    for (const { key, parse } of fields) {
      const field = parse(given[key]);
      if (field !== undefined) kept[key] = field;
    }
    return kept as Section<S>;
  });
}

export function optionalSection<S extends Shape>(shape: S): Field<Section<S> | undefined> {
  const { parse } = section(shape);
  return new Field((value) => (isRecord(value) ? parse(value) : undefined));
}

/** Keeps every position, because fixes patch containers and arguments by index. */
export function list<Item>({ parse }: Field<Item>): Field<readonly Item[]> {
  return new Field((value) => (Array.isArray(value) ? value.map(parse) : NONE));
}

/** For a list that few objects have, so that the rest do not each carry an empty one. */
export function optionalList<Item>({ parse }: Field<Item>): Field<readonly Item[] | undefined> {
  return new Field((value) => (Array.isArray(value) ? value.map(parse) : undefined));
}
