import {
  agreeing,
  asCode,
  capitalized,
  effectOfNoMirror,
  evidence,
  fix,
  groupBy,
  lacksNamespace,
  named,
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
        summary: `Namespace ${asCode(name)} does not exist in ${asCode(source.name)}. ${capitalized(
          named(
            "export",
            services.map(({ metadata }) => metadata.name),
          ),
        )} ${agreeing(services, "has", "have")} no mirror.`,
        explanation:
          "A mirror goes in the same namespace as its export. The controller waits until that namespace exists.",
        evidence: [
          evidence(source, namespace, "metadata.name", undefined, name),
          evidence(target, services[0], "metadata.namespace", name, `a namespace that ${source.name} has`),
        ],
        fixes: [
          fix(
            "Create the namespace",
            `None. The controller then creates the ${agreeing(services, "mirror", "mirrors")}.`,
            [
              {
                steps: [
                  step(source, `Create namespace ${asCode(name)}.`, [["kubectl", "create", "namespace", name]], {
                    op: "create",
                    manifest,
                  }),
                ],
                undo: [remove(source, "Delete the namespace, with everything that is now in it.", namespace)],
                notes: [
                  "With `enableNamespaceCreation` in the multicluster chart, the controller creates missing namespaces itself.",
                ],
              },
            ],
          ),
        ],
      };
    });
  },
};
