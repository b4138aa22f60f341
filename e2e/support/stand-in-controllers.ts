// Runs the STAND-IN controllers of e2e/scenarios against a real API server, which has none of its own.
import { standInControllers } from "../scenarios/controllers";
import type { Manifest } from "../scenarios/manifest";
import type { KubeApi } from "./kube-api";

const LOADED_KINDS = [
  ["v1", "Node"],
  ["v1", "ConfigMap"],
  ["v1", "Secret"],
  ["v1", "Service"],
  ["v1", "Endpoints"],
  ["v1", "Pod"],
  ["apps/v1", "Deployment"],
  ["networking.k8s.io/v1", "Ingress"],
  ["networking.k8s.io/v1", "NetworkPolicy"],
  ["coordination.k8s.io/v1", "Lease"],
  ["policy.linkerd.io/v1beta3", "HTTPRoute"],
  ["multicluster.linkerd.io/v1alpha1", "Link"],
  ["policy.linkerd.io/v1beta3", "Server"],
  ["policy.linkerd.io/v1alpha1", "AuthorizationPolicy"],
  ["policy.linkerd.io/v1alpha1", "MeshTLSAuthentication"],
] as const;

export async function loadedObjects(api: KubeApi): Promise<Manifest[]> {
  const lists = await Promise.all(LOADED_KINDS.map(([apiVersion, kind]) => api.list(apiVersion, kind)));
  return lists.flat().filter(({ metadata }) => metadata.namespace !== "kube-system" && metadata.name !== "kubernetes");
}

const keyOf = ({ kind, metadata }: Manifest): string => `${kind}/${metadata.namespace}/${metadata.name}`;

/** The version that each patch led to. Sending it again to that version would cost the server much and change nothing. */
const lastPatches = new Map<string, string>();

async function patchOnce(api: KubeApi, object: Manifest, patch: object, subresource?: string): Promise<void> {
  const stateOf = ({ metadata }: Manifest): string => JSON.stringify([metadata.resourceVersion, patch]);
  if (lastPatches.get(object.metadata.uid) === stateOf(object)) return;
  // A fix that runs meanwhile may have deleted it.
  const patched = await api.patch(object, patch, subresource, [404]);
  if (patched) lastPatches.set(object.metadata.uid, stateOf(patched));
}

export async function runStandInControllers(api: KubeApi): Promise<void> {
  const objects = await loadedObjects(api);
  const existing = new Map(objects.map((object) => [keyOf(object), object]));
  const wanted = standInControllers(objects);
  const wantedKeys = new Set(wanted.map(keyOf));
  await Promise.all(
    wanted.map(async (object) => {
      const held = existing.get(keyOf(object));
      if (!held) await api.create(object);
      else if (object.kind === "Lease") await patchOnce(api, held, { spec: object.spec });
      else if (object.kind === "Endpoints")
        await patchOnce(api, held, { metadata: { annotations: object.metadata.annotations }, subsets: object.subsets });
    }),
  );
  for (const object of objects) {
    if (object.kind === "Pod" && !wantedKeys.has(keyOf(object))) await api.delete(object);
    if (object.kind !== "Deployment") continue;
    const { replicas } = object.spec;
    const status = {
      observedGeneration: object.metadata.generation,
      replicas,
      updatedReplicas: replicas,
      readyReplicas: replicas,
      availableReplicas: replicas,
    };
    await patchOnce(api, object, { status }, "/status");
  }
}
