import { KINDS } from "@/lib/model/kinds";
import type { Kind } from "@/lib/model/objects";
import { POLICY_FIELDS } from "@/lib/model/policy-objects";

/** Like Linkerd's own, it requires no field. */
function crd(kind: Kind, versions: string[], group = KINDS[kind].group) {
  const { plural } = KINDS[kind];
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural, singular: kind.toLowerCase() },
      versions: versions.map((name) => ({
        name,
        served: true,
        storage: name === versions.at(-1),
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      })),
    },
  };
}

export function linkCrd(versions = ["v1alpha1", "v1alpha2", "v1alpha3"]) {
  return crd("Link", versions);
}

/** As in Linkerd, the kinds of this one group are served in different versions. */
export function policyCrds() {
  const versions = { Server: ["v1beta1", "v1beta3"], ServerAuthorization: ["v1beta1"] };
  return [
    ...Object.keys(POLICY_FIELDS).map((kind: Kind) => crd(kind, versions[kind] ?? ["v1alpha1"])),
    crd("HTTPRoute", ["v1beta3"], KINDS.Server.group),
    crd("ServiceProfile", ["v1alpha2"]),
  ];
}
