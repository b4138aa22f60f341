/** A Link CRD that serves the given versions. Like Linkerd's own, it requires no field. */
export function linkCrd(versions = ["v1alpha1", "v1alpha2", "v1alpha3"]) {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "links.multicluster.linkerd.io" },
    spec: {
      group: "multicluster.linkerd.io",
      scope: "Namespaced",
      names: { kind: "Link", plural: "links", singular: "link" },
      versions: versions.map((name) => ({
        name,
        served: true,
        storage: name === versions.at(-1),
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      })),
    },
  };
}
