import {
  CREDENTIALS_TYPE,
  editLink,
  evidence,
  fix,
  inquiry,
  only,
  present,
  restoreCredentials,
  step,
  targetNameOf,
  usualCredentialsName,
  withoutController,
  type LinkPath,
  type LinkRule,
  type Secret,
} from "./kit";

/** Credentials beside the Link that no Link uses. */
function spareSecrets({ source, link }: LinkPath): Secret[] {
  const { namespace } = link.metadata;
  const used = source.inNamespace("Link", namespace).map(({ spec }) => spec.clusterCredentialsSecret);
  return source
    .inNamespace("Secret", namespace)
    .filter(({ metadata, type }) => type === CREDENTIALS_TYPE && !used.includes(metadata.name));
}

/** Manifests often leave Secrets to another tool, so they tell only when they hold the right one under another name. */
function isKnownAbsent(path: LinkPath, name: string): boolean {
  const { source, link } = path;
  if (source.isRendered) return spareSecrets(path).length > 0;
  const searched = source.snapshot.searched?.filter(({ kind }) => kind === "Secret") ?? [];
  return (
    source.wasSearchedFor("Secret", link.metadata.namespace, name) ||
    (source.snapshot.source === "dump" && searched.length > 1)
  );
}

export const credentialsMissing: LinkRule = {
  scope: "link",
  code: "credentials-missing",
  title: "Link has no credentials",
  reads: { source: ["Secret"] },
  couldFail: "no mirror",
  check: (path) => {
    const { source, link } = path;
    const { namespace } = link.metadata;
    const name = link.spec.clusterCredentialsSecret;
    const secret = source.get("Secret", namespace, name ?? "");
    if (!name || (secret ? secret.hasKubeconfig !== false : !isKnownAbsent(path, name))) return [];
    const spare = only(spareSecrets(path).filter(({ metadata }) => metadata.name === usualCredentialsName(link)));
    return [
      {
        subject: path.id,
        summary: secret
          ? `the Secret ${name}, which the Link ${link.metadata.name} takes its credentials from, has no kubeconfig`
          : `the Link ${link.metadata.name} takes its credentials from the Secret ${name}, and ${namespace} has no such kubeconfig`,
        ...withoutController(path),
        evidence: [
          evidence(source, link, "spec.clusterCredentialsSecret", name, "a Secret beside the Link"),
          evidence(
            source,
            { kind: "Secret", namespace, name },
            "data.kubeconfig",
            undefined,
            "a kubeconfig for the target",
          ),
        ],
        fixes: [
          spare &&
            fix(`Use the Secret ${spare.metadata.name}`, "The controller connects to the target.", [
              editLink(path, "Name it in the Link.", { clusterCredentialsSecret: spare.metadata.name }),
            ]),
          !spare && restoreCredentials(path),
          inquiry(
            "Apply the output of link-gen again",
            [
              step(source, "See which credentials there are.", [
                ["kubectl", "-n", namespace, "get", "secrets", `--field-selector=type=${CREDENTIALS_TYPE}`],
              ]),
            ],
            [
              `Run linkerd multicluster link-gen --cluster-name ${targetNameOf(link)} (link, before 2.18) against the target, with the flags that you used before. Apply its Secrets to ${source.name}, and restart the controller.`,
            ],
          ),
        ].filter(present),
      },
    ];
  },
};
