// Makes an ingress controller or a Gateway dial a mirror's ClusterIP, through a proxy.
import type { EnvoyRouting } from "../cluster/envoy-gateway";
import { workloadOf } from "../cluster/pods";
import { ClusterView } from "../cluster/view";
import { present } from "../collections";
import { isHiddenFromInjector } from "../linkerd/injector";
import { ENVOY_GATEWAY_GROUP } from "../model/foreign-keys";
import { ADMISSION_WEBHOOKS, INJECT } from "../model/linkerd-keys";
import { refOf, type ClusterObject, type Pod } from "../model/objects";
import type { ObjectRef } from "../model/qualified-name";
import type { MirrorPath } from "../trace/types";
import { setMetadata } from "./metadata";
import { freeName } from "./naming";
import { ownerNotes } from "./ownership";
import { create, describe, mergePatch, remove, type Edit } from "./steps";
import { asCode } from "../text";

export const EDGE_BALANCING_DISTURBS =
  "Linkerd takes over load balancing for these routes. The controller's sticky sessions no longer apply to them.";

/** The Link's controller overwrites a mirror's annotations with its export's. Undefined if an export was not read. */
export function annotateExports(mirrors: MirrorPath[], key: string): Edit[] | undefined {
  const edits = mirrors.map(
    ({ link, exported }) =>
      link?.target && exported && setMetadata(link.target, exported, "annotations", { [key]: "true" }),
  );
  return edits.every(present) ? edits : undefined;
}

/** The implementation reverts a proxy that is written into its pods by hand, so the injector must see them. */
function showToInjector(cluster: ClusterView, { metadata: { namespace } }: Pod): Partial<Edit> {
  if (!isHiddenFromInjector(cluster, namespace)) return {};
  const home = cluster.get("Namespace", "", namespace);
  if (home?.metadata.labels?.[ADMISSION_WEBHOOKS] === "disabled")
    return setMetadata(cluster, home, "labels", { [ADMISSION_WEBHOOKS]: null });
  const advice = `The injector's webhook excludes namespace ${asCode(namespace)}. First move the Gateway's pods to another namespace, or include ${asCode(namespace)} in Linkerd's chart value \`proxyInjector.namespaceSelector\`.`;
  return { steps: [describe(cluster, advice, { kind: "Namespace", namespace: "", name: namespace })] };
}

/** Envoy Gateway writes its proxies' Deployment from an EnvoyProxy, and reverts any edit of that Deployment. */
export function configureEnvoy(
  cluster: ClusterView,
  gateway: ObjectRef,
  { holder, proxy }: EnvoyRouting,
  wanted: { clusterIp: boolean; /** A pod that lacks a proxy. */ injection: Pod | undefined },
): Partial<Edit>[] {
  const workload =
    wanted.injection && workloadOf(wanted.injection).kind === "DaemonSet" ? "envoyDaemonSet" : "envoyDeployment";
  const meshing = (value: string | null): object => ({
    provider: { type: "Kubernetes", kubernetes: { [workload]: { pod: { annotations: { [INJECT]: value } } } } },
  });
  const edit = (object: ClusterObject, change: string, spec: object, before: object): Edit => ({
    steps: [mergePatch(cluster, `In ${object.kind} ${asCode(object.metadata.name)}, ${change}.`, object, { spec })],
    undo: [mergePatch(cluster, `Restore the ${object.kind}.`, object, { spec: before })],
    notes: ownerNotes(cluster, refOf(object), change),
  });
  const edits = [
    wanted.injection && showToInjector(cluster, wanted.injection),
    wanted.clusterIp &&
      holder &&
      edit(
        holder,
        "set `routingType` to `Service`",
        { routingType: "Service" },
        { routingType: holder.spec.routingType ?? null },
      ),
    wanted.injection &&
      proxy &&
      edit(proxy, `annotate the pods with ${asCode(`${INJECT}=enabled`)}`, meshing("enabled"), meshing(null)),
  ].filter(present);
  const spec = {
    ...(wanted.clusterIp && !holder && { routingType: "Service" }),
    ...(wanted.injection && !proxy && meshing("enabled")),
  };
  if (Object.keys(spec).length === 0) return edits;

  const { namespace } = gateway;
  const name = freeName(cluster, namespace, ["EnvoyProxy"], `${gateway.name}-linkerd`);
  const manifest = {
    apiVersion: `${ENVOY_GATEWAY_GROUP}/v1alpha1`,
    kind: "EnvoyProxy",
    metadata: { name, namespace },
    spec,
  };
  const pointing = (parametersRef: object | null): object => ({ spec: { infrastructure: { parametersRef } } });
  const reference = { group: ENVOY_GATEWAY_GROUP, kind: "EnvoyProxy", name };
  return [
    ...edits,
    {
      steps: [
        create(cluster, "Add an EnvoyProxy for this Gateway.", manifest),
        mergePatch(cluster, "Refer to the EnvoyProxy in the Gateway.", gateway, pointing(reference)),
      ],
      undo: [
        mergePatch(cluster, "Remove the reference from the Gateway.", gateway, pointing(null)),
        remove(cluster, "Delete the EnvoyProxy.", { kind: "EnvoyProxy", namespace, name }),
      ],
      notes: ownerNotes(
        cluster,
        gateway,
        `refer to EnvoyProxy ${asCode(name)} in \`spec.infrastructure.parametersRef\``,
      ),
    },
  ];
}

/** An implementation that makes pods for each Gateway copies these annotations to them. */
export function meshGatewayPods(cluster: ClusterView, gateway: ObjectRef, bare: Pod): Edit {
  const { steps = [], undo = [] } = showToInjector(cluster, bare);
  const patchTo = (value: string | null): object => ({
    spec: { infrastructure: { annotations: { [INJECT]: value } } },
  });
  const change = `set ${asCode(INJECT)} to \`enabled\` in \`spec.infrastructure.annotations\``;
  return {
    steps: [
      ...steps,
      mergePatch(cluster, `In Gateway ${asCode(gateway.name)}, ${change}.`, gateway, patchTo("enabled")),
    ],
    undo: [mergePatch(cluster, "Remove the annotation.", gateway, patchTo(null)), ...undo],
    notes: ownerNotes(cluster, gateway, change),
  };
}
