// Linkerd's policy objects, as a user would write them.
import type { Manifest } from "./manifest";

const VERSIONS: Partial<Record<string, string>> = { Server: "v1beta3", ServerAuthorization: "v1beta1" };

export function policyObject(kind: string, namespace: string, name: string, spec: Record<string, unknown>): Manifest {
  return { apiVersion: `policy.linkerd.io/${VERSIONS[kind] ?? "v1alpha1"}`, kind, metadata: { name, namespace }, spec };
}

/** A Server for one port of a workload, named after it. */
export function server(namespace: string, app: string, port: number | string, accessPolicy?: string): Manifest {
  return policyObject("Server", namespace, app, { podSelector: { matchLabels: { app } }, port, accessPolicy });
}

export function serviceAccountRef(account: string): Record<string, string | undefined> {
  const [namespace, name] = account.split("/");
  return { kind: "ServiceAccount", name, namespace };
}

/** Admits to a Server whoever meets all the references. */
export function authorizationPolicy(namespace: string, serverName: string, ...required: object[]): Manifest {
  return policyObject("AuthorizationPolicy", namespace, serverName, {
    targetRef: { group: "policy.linkerd.io", kind: "Server", name: serverName },
    requiredAuthenticationRefs: required,
  });
}
