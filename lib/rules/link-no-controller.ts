import {
  addController,
  asCode,
  CLUSTER_NAME,
  evidence,
  inquiry,
  step,
  targetNameOf,
  withoutController,
  type ClusterView,
  type LinkRule,
} from "./kit";

/** Manifests tell only if they hold the multicluster chart, and not just the Link. */
function showsDeployments(cluster: ClusterView, namespace: string): boolean {
  if (cluster.provesAbsence("Deployment", namespace) || cluster.inNamespace("Deployment", namespace).length > 0)
    return true;
  // The controller may have been the only one there, so a dump that is plainly of every namespace tells too.
  return (
    cluster.get("Namespace", "", namespace) !== undefined &&
    cluster.get("Service", "default", "kubernetes") !== undefined &&
    cluster.provesAbsence("Service", namespace) &&
    new Set(cluster.all("Deployment").map(({ metadata }) => metadata.namespace)).size > 1
  );
}

export const linkNoController: LinkRule = {
  scope: "link",
  code: "link-no-controller",
  title: "Link has no controller",
  reads: { source: ["Deployment"] },
  alsoReads: { source: ["Namespace"] },
  couldFail: "no mirror",
  check: (path) => {
    const { source, link } = path;
    const { namespace, name } = link.metadata;
    if (path.controller.workload || !showsDeployments(source, namespace)) return [];
    return [
      {
        subject: path.id,
        summary: `Link ${asCode(name)} has no controller.`,
        ...withoutController(path),
        evidence: [
          evidence(
            source,
            link,
            "metadata.name",
            `${name}, with no controller`,
            `a Deployment labelled ${CLUSTER_NAME}=${targetNameOf(link)}`,
          ),
        ],
        fixes: [
          addController(path) ??
            inquiry(
              "Add a controller for the Link",
              [
                step(source, "Check which Links have a controller.", [
                  ["kubectl", "-n", namespace, "get", "deployments", "-L", CLUSTER_NAME],
                ]),
              ],
              [
                `From 2.18, add ${asCode(`{ link: { ref: { name: ${name} } } }`)} to \`controllers\` in the multicluster chart, and upgrade the chart. Before 2.18, apply the output of \`linkerd multicluster link\` again.`,
              ],
            ),
        ],
      },
    ];
  },
};
