// Reads and merges chart values as Helm does.
import { isRecord } from "@/lib/model/fields";
import { readText } from "../sources/files/text";
import { asInputError, lineAt, FileError } from "../sources/files/file-error";
import { parseYaml } from "../sources/files/yaml";

export type Values = Record<string, unknown>;

/** Maps are merged key by key, and anything else is replaced. */
export function merged(base: Values, overrides: Values): Values {
  const entries = Object.entries(overrides).map(([key, value]): [string, unknown] => {
    const earlier = base[key];
    return [key, isRecord(earlier) && isRecord(value) ? merged(earlier, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

/** A null takes a default away. */
export function withoutNulls(values: Values): Values {
  const kept = Object.entries(values).filter(([, value]) => value !== null);
  return Object.fromEntries(kept.map(([key, value]) => [key, isRecord(value) ? withoutNulls(value) : value]));
}

function documentsIn(text: string): unknown[] {
  const starts = [0, ...[...text.matchAll(/^---(?=\s|$)/gm)].map(({ index }) => index)];
  return starts.map((start, index) =>
    parseYaml(text.slice(start, starts[index + 1]), (at) => lineAt(text, start + at)),
  );
}

/** `-` is standard input. */
export function readValues(path: string): Values {
  try {
    const documents = documentsIn(readText(path).text).map((document) => document ?? {});
    if (!documents.every(isRecord)) throw new FileError("is not a YAML map");
    return documents.reduce(merged, {});
  } catch (error) {
    throw asInputError(error, { what: "The values file", nextStep: "Write it like chart/values.yaml." }, path);
  }
}
