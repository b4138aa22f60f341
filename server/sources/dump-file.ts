import { clusterFromObjects } from "@/lib/model/dump";
import { kindOf } from "@/lib/model/ingest";
import { DUMP_COMMAND } from "@/lib/model/kinds";
import { isRecord } from "@/lib/model/lenient";
import { SNAPSHOT_FORMAT, type ClusterSnapshot } from "@/lib/model/snapshot";
import { InputError } from "../input-error";
import { readDocuments } from "./documents";

const NEXT_STEP = `Make a dump with: ${DUMP_COMMAND}`;

/** Unwraps lists. The items of a typed list, such as a ServiceList, carry no kind of their own. */
function objectsIn(document: unknown): unknown[] {
  if (!isRecord(document) || !Array.isArray(document.items)) return [document];
  const kind = typeof document.kind === "string" ? document.kind.replace(/List$/, "") : "";
  const inherited = kind === "" ? {} : { kind, apiVersion: document.apiVersion };
  return document.items.map((item: unknown) => (isRecord(item) ? { ...inherited, ...item } : item));
}

function troubleWith(documents: unknown[], objects: unknown[]): string | undefined {
  const [first] = documents;
  if (first === undefined) return "is empty";
  if (typeof first === "string" && /^NAME(SPACE)?\s/.test(first)) return "is kubectl's table output, not YAML";
  if (isRecord(first) && first.kind === "Config") return "is a kubeconfig, which goes with --kubeconfig";
  // kubectl writes a list's kind after its items, so a file that was cut off lacks it.
  if (documents.some((one) => isRecord(one) && Array.isArray(one.items) && one.kind === undefined)) {
    return 'is cut off: it ends before the closing "kind: List"';
  }
  return objects.some((object) => kindOf(object))
    ? undefined
    : "holds none of the Kubernetes objects that mirrorpath reads";
}

export function readDump(name: string, path: string): ClusterSnapshot {
  const documents = readDocuments(path, "The dump", NEXT_STEP);
  if (isRecord(documents[0]) && documents[0].format === SNAPSHOT_FORMAT) {
    throw new InputError(`${path} is a snapshot, which names its own clusters. Give it as --from ${path}`);
  }
  const objects = documents.flatMap(objectsIn);
  const trouble = troubleWith(documents, objects);
  if (trouble) throw new InputError(`The dump ${path} ${trouble}. ${NEXT_STEP}`);
  return clusterFromObjects(name, objects);
}
