import { CONFIG_MAP, CREDENTIALS_TYPE, ROOTS_CONFIG_MAP } from "../linkerd/keys";
import { isKind, KINDS } from "./kinds";
import { isRecord } from "./lenient";
import { OBJECT_SCHEMAS, type ClusterObject, type Kind } from "./objects";

/** The kind of a raw object, if it is one of ours. Knative, for one, also has a kind called Service. */
export function kindOf(raw: unknown): Kind | undefined {
  if (!isRecord(raw) || !isKind(raw.kind)) return undefined;
  if (typeof raw.apiVersion !== "string" || raw.apiVersion === "") return raw.kind;
  const group = raw.apiVersion.includes("/") ? raw.apiVersion.split("/")[0] : "";
  return group === KINDS[raw.kind].group ? raw.kind : undefined;
}

function isWanted(object: ClusterObject): boolean {
  if (object.kind === "ConfigMap") return [CONFIG_MAP, ROOTS_CONFIG_MAP].includes(object.metadata.name);
  if (object.kind === "Secret") return object.type === CREDENTIALS_TYPE;
  return object.metadata.name !== "";
}

/** The one door into a snapshot: trims and masks an object, or drops it. Safe to apply to its own result. */
export function ingest(raw: unknown): ClusterObject | undefined {
  const kind = kindOf(raw);
  if (!kind) return undefined;
  const object = OBJECT_SCHEMAS[kind].parse(raw);
  return isWanted(object) ? object : undefined;
}
