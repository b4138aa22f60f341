import type { Kind } from "@/lib/model/objects";

/** What a prober reads to know what it may dial. Its RBAC is made from the same list. */
export function proberKinds(isMeshed: boolean, readsCredentials: boolean): Kind[] {
  if (isMeshed) return ["Service", "ConfigMap"];
  return ["Link", "Service", "Endpoints", "Pod", "Node", "ConfigMap", ...(readsCredentials ? ["Secret" as const] : [])];
}
