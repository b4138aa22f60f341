import {
  effectOfNoMirror,
  evidence,
  fix,
  groupBy,
  lacksNamespace,
  listed,
  onExport,
  remove,
  step,
  unique,
  unmirroredExports,
  type LinkRule,
} from "./kit";

export const mirrorNoNamespace: LinkRule = {
  scope: "link",
  code: "mirror-no-namespace",
  title: "Export has no mirror",
  reads: { source: ["Namespace", "Service"], target: ["Service"] },
  couldFail: "no mirror",
  check: (path) => {
    const { source, target } = path;
    if (!target) return [];
    const homeless = unique(unmirroredExports(path).map(({ service }) => service)).filter(({ metadata }) =>
      lacksNamespace(path, metadata.namespace),
    );
    return [...groupBy(homeless, ({ metadata }) => metadata.namespace)].map(([name, services]) => {
      const namespace = { kind: "Namespace", namespace: "", name };
      const manifest = { apiVersion: "v1", kind: "Namespace", metadata: { name } };
      return {
        subject: `${source.name}/${name}`,
        effect: effectOfNoMirror(path),
        places: services.map((service) => onExport(path, service)),
        summary: `the export ${listed(services.map(({ metadata }) => metadata.name))} has no mirror, because ${source.name} lacks the namespace ${name}`,
        explanation: "A mirror lives in its export's namespace, and the controller waits until that exists.",
        evidence: [
          evidence(source, namespace, "metadata.name", undefined, name),
          evidence(target, services[0], "metadata.namespace", name, `a namespace that ${source.name} has`),
        ],
        fixes: [
          fix("Create the namespace", "Nothing. The mirror appears by itself.", [
            {
              steps: [
                step(source, `Create ${name}.`, [["kubectl", "create", "namespace", name]], { op: "create", manifest }),
              ],
              undo: [remove(source, "Delete the namespace, and whatever has been put in it since.", namespace)],
              notes: [
                "With enableNamespaceCreation in the multicluster chart, the controller makes such namespaces itself.",
              ],
            },
          ]),
        ],
      };
    });
  },
};
