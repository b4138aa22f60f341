import { isRecord } from "../model/fields";
import { CILIUM_CONFIG_MAP, NGINX_GLOBAL_UPSTREAM } from "../model/foreign-keys";
import { groupIn, groupsOf, isKind } from "../model/kinds";
import * as keys from "../model/linkerd-keys";
import { OBJECT_FIELDS, type ClusterObject, type Kind, type ObjectOf } from "../model/objects";
import { parsePort } from "../net/ports";
import { maskObject } from "./mask";
import { withSharedParts } from "./sharing";

/** The kind of a raw object, if it is one of ours. Knative, for one, also has a kind called Service. */
export function kindOf(raw: unknown): Kind | undefined {
  if (!isRecord(raw) || !isKind(raw.kind)) return undefined;
  if (typeof raw.apiVersion !== "string" || raw.apiVersion === "") return raw.kind;
  return groupsOf(raw.kind).includes(groupIn(raw.apiVersion)) ? raw.kind : undefined;
}

function isWanted(object: ClusterObject): boolean {
  const { name } = object.metadata;
  switch (object.kind) {
    case "ConfigMap":
      return (
        [keys.CONFIG_MAP, keys.ROOTS_CONFIG_MAP, CILIUM_CONFIG_MAP].includes(name) ||
        NGINX_GLOBAL_UPSTREAM in object.data ||
        object.relayFiles !== undefined ||
        Object.keys(object.data).some((key) => parsePort(key))
      );
    case "Secret":
      return (
        object.type === keys.CREDENTIALS_TYPE ||
        object.hasKubeconfig === true ||
        name.startsWith(keys.CREDENTIALS_PREFIX) ||
        name === keys.ISSUER_SECRET
      );
    case "Lease":
      return name.startsWith(keys.LEASE_PREFIX);
    default:
      return name !== "";
  }
}

export function trimAndMask<K extends Kind>(kind: K, raw: unknown): ObjectOf<K> {
  return maskObject(OBJECT_FIELDS[kind].parse(raw)) as ObjectOf<K>;
}

/** The only way into a snapshot: trims and masks an object, or drops it. Safe to apply to its own result. */
export function ingest(raw: unknown): ClusterObject | undefined {
  const kind = kindOf(raw);
  if (!kind) return undefined;
  const object = trimAndMask(kind, raw);
  return isWanted(object) ? withSharedParts(object) : undefined;
}
