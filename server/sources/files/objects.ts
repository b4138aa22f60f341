// Takes the objects out of a dump's documents, and notices a document that was cut off.
import { kindOf } from "@/lib/ingest/ingest";
import { ALL_KINDS } from "@/lib/model/kinds";
import { isRecord } from "@/lib/model/fields";
import { contentFrom, documentsIn, type Document } from "./documents";
import { cutOff } from "./file-error";

/** Unwraps lists. The items of a typed list, such as a ServiceList, carry no kind of their own. */
function* unwrapped(value: unknown, items?: Iterable<unknown>): Generator {
  const list = isRecord(value) ? value : { items: value };
  const entries = items ?? (Array.isArray(list.items) ? (list.items as unknown[]) : undefined);
  if (!entries) {
    yield value;
    return;
  }
  const kind = typeof list.kind === "string" ? list.kind.replace(/List$/, "") : "";
  const inherited = kind === "" ? undefined : { kind, apiVersion: list.apiVersion };
  for (const item of entries) yield* unwrapped(inherited && isRecord(item) ? { ...inherited, ...item } : item);
}

function stopsBeforeName(object: Record<string, unknown>): boolean {
  const { kind, metadata } = object;
  if (kindOf(object)) return !(isRecord(metadata) && (metadata.name ?? metadata.generateName));
  const couldBeOurs = typeof kind !== "string" || ALL_KINDS.some((ours) => ours.startsWith(kind));
  return couldBeOurs && "apiVersion" in object && Object.keys(object).every((key) => key <= "kind");
}

/** Block YAML parses wherever it is cut. But kubectl sorts keys, so a list's kind comes after all its items. */
function missingEnd({ value, isClosed, end }: Document, text: string): string | undefined {
  if (isClosed) return undefined;
  const isLast = contentFrom(text, end) === text.length;
  if (typeof value === "string" && isLast && "apiVersion".startsWith(value)) return "it ends inside an object";
  if (!isRecord(value)) return undefined;
  const hasListKind = typeof value.kind === "string" && (value.kind.endsWith("List") || "metadata" in value);
  if ("items" in value) return hasListKind ? undefined : 'it ends before the closing "kind: List"';
  return isLast && stopsBeforeName(value) ? "it ends inside an object" : undefined;
}

export function* objectsIn(text: string): Generator {
  for (const document of documentsIn(text, true)) {
    const how = missingEnd(document, text);
    if (how) throw cutOff(text, document.end, how);
    yield* unwrapped(document.value, document.items);
  }
}
