import {
  asCode,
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
          ? `Link ${asCode(link.metadata.name)} has no credentials. Its Secret ${asCode(name)} has no kubeconfig.`
          : `Link ${asCode(link.metadata.name)} has no credentials. Namespace ${asCode(namespace)} has no kubeconfig Secret ${asCode(name)}.`,
        ...withoutController(path),
        evidence: [
          evidence(source, link, "spec.clusterCredentialsSecret", name, "a Secret in the Link's namespace"),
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
            fix(`Use Secret ${asCode(spare.metadata.name)}`, "The Link's controller connects to the target cluster.", [
              editLink(path, "Put the Secret's name in the Link.", { clusterCredentialsSecret: spare.metadata.name }),
            ]),
          !spare && restoreCredentials(path),
          inquiry(
            "Apply the output of `link-gen` again",
            [
              step(source, "List the credentials that exist.", [
                ["kubectl", "-n", namespace, "get", "secrets", `--field-selector=type=${CREDENTIALS_TYPE}`],
              ]),
            ],
            [
              `Run ${asCode(`linkerd multicluster link-gen --cluster-name ${targetNameOf(link)}`)} (\`link\` before 2.18) against the target cluster, with the same flags as before. Apply the Secrets to ${asCode(source.name)}, and restart the controller.`,
            ],
          ),
        ].filter(present),
      },
    ];
  },
};
