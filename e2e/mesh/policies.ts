import type { Manifest } from "../scenarios/manifest";
import { authorizationPolicy, server, serviceAccountRef } from "../scenarios/policies";

/** Shuts the exported pods' port to all but one ServiceAccount, given as NAMESPACE/NAME. */
export function serverOnApp(account: string): Manifest[] {
  return [server("test", "podinfo", "http"), authorizationPolicy("test", "podinfo", serviceAccountRef(account))];
}
