import {
  annotationField,
  asCode,
  clusterDomainOf,
  controlPlaneNamespace,
  CREDENTIALS_TYPE,
  credentialsRef,
  credentialsServer,
  DISCOVERY_CLUSTER_DOMAIN,
  DISCOVERY_CLUSTER_NAME,
  DISCOVERY_TRUST_DOMAIN,
  evidence,
  fix,
  flatMirrors,
  inquiry,
  kubectlOn,
  labelField,
  listedAsCode,
  meshOf,
  onMirror,
  present,
  remove,
  step,
  targetNameOf,
  usualCredentialsName,
  type Fix,
  type LinkPath,
  type LinkRule,
  type ObjectRef,
  type Secret,
} from "./kit";

type Flaw = [field: string, observed: string | undefined, expected: string];

function wantedMarks({ link, target }: LinkPath): {
  labels: Record<string, string>;
  annotations: Record<string, string>;
} {
  const domain = link.spec.targetClusterDomain ?? (target ? clusterDomainOf(target) : "cluster.local");
  return {
    labels: { [DISCOVERY_CLUSTER_NAME]: targetNameOf(link) },
    annotations: {
      [DISCOVERY_TRUST_DOMAIN]: (target && meshOf(target)?.trustDomain) ?? domain,
      [DISCOVERY_CLUSTER_DOMAIN]: domain,
    },
  };
}

function flawsOf(path: LinkPath, { type, hasKubeconfig, metadata }: Secret): Flaw[] {
  const { labels, annotations } = wantedMarks(path);
  const flaws: (Flaw | false)[] = [
    type !== CREDENTIALS_TYPE && ["type", type, CREDENTIALS_TYPE],
    ...Object.entries(labels).map(
      ([key, value]): Flaw | false =>
        metadata.labels?.[key] !== value && [labelField(key), metadata.labels?.[key], value],
    ),
    ...Object.entries(annotations).map(
      ([key, value]): Flaw | false =>
        metadata.annotations?.[key] === undefined && [annotationField(key), undefined, value],
    ),
    hasKubeconfig === false && ["data.kubeconfig", undefined, "a kubeconfig for the target"],
  ];
  return flaws.filter(present);
}

/** The kubeconfig goes from one kubectl to the next, and is never printed. */
function recreate(path: LinkPath, copy: ObjectRef, exists: boolean): Fix {
  const { source, link, target } = path;
  const title = "Recreate the control plane's copy of the credentials";
  const original = credentialsRef(link);
  if (credentialsServer(source, link) === undefined || original.namespace === copy.namespace) {
    return inquiry(
      title,
      [step(source, "Check the Secret's labels and annotations.", [kubectlOn(copy, ["describe"])])],
      [
        `Delete the Secret, and apply the output of ${asCode(`linkerd multicluster link-gen --cluster-name ${targetNameOf(link)}`)}. The destination controller ignores edits.`,
      ],
    );
  }
  const metadata = { name: copy.name, namespace: copy.namespace, ...wantedMarks(path) };
  const head = JSON.stringify({ apiVersion: "v1", kind: "Secret", type: CREDENTIALS_TYPE, metadata }).slice(0, -1);
  const template = `go-template={{${JSON.stringify(head)}}},"data":{"kubeconfig":"{{.data.kubeconfig}}"}}`;
  return fix(
    title,
    "The destination controller starts to watch the target cluster. Failing callers recover at their next lookup of the mirror.",
    [
      {
        steps: [
          exists && remove(source, "Delete the copy, because the destination controller ignores edits.", copy),
          step(
            source,
            "Create the copy from the Link's credentials, with the labels and annotations that `link-gen` sets.",
            [kubectlOn(original, ["get"], "-o", template), " | ", ["kubectl", "create", "-f", "-"]],
            {
              op: "create",
              manifest: { apiVersion: "v1", kind: "Secret", type: CREDENTIALS_TYPE, metadata },
            },
          ),
        ].filter(present),
        undo: exists ? [] : [remove(source, "Delete the copy.", copy)],
      },
    ],
    target && meshOf(target) ? [] : ["The target's trust domain is the same as its cluster domain."],
  );
}

export const discoverySecretInvalid: LinkRule = {
  scope: "link",
  code: "discovery-secret-invalid",
  title: "Control plane cannot read the target",
  reads: { source: ["Service", "Secret"] },
  alsoReads: { source: ["ConfigMap"], target: ["ConfigMap"] },
  couldFail: "flat mirrors",
  lacks: (path) => {
    const { source } = path;
    const namespace = controlPlaneNamespace(source);
    // The chart grants Secrets in the Links' namespace only.
    const isCurrent = source.provesAbsenceAnywhere("Secret") && source.snapshot.searched !== undefined;
    const isRefused = isCurrent && !source.wasSearchedFor("Secret", namespace);
    return isRefused && flatMirrors(path).length > 0
      ? { reason: `secrets in ${namespace} were not read`, permission: `get, list and watch secrets in ${namespace}` }
      : undefined;
  },
  check: (path) => {
    const { source, link } = path;
    const flat = flatMirrors(path);
    const namespace = controlPlaneNamespace(source);
    const candidates = source
      .inNamespace("Secret", namespace)
      .filter(
        ({ metadata }) =>
          metadata.name === usualCredentialsName(link) ||
          metadata.labels?.[DISCOVERY_CLUSTER_NAME] === targetNameOf(link),
      );
    // Without a search of the whole namespace, a good copy may stand under another name.
    const isKnown =
      source.wasSearchedFor("Secret", namespace) && (candidates.length > 0 || meshOf(source) !== undefined);
    if (flat.length === 0 || !isKnown || candidates.some((secret) => flawsOf(path, secret).length === 0)) return [];
    const [secret] = candidates;
    const copy = { kind: "Secret", namespace, name: secret?.metadata.name ?? usualCredentialsName(link) };
    const flaws: Flaw[] = secret ? flawsOf(path, secret) : [["metadata.name", undefined, copy.name]];
    return [
      {
        subject: path.id,
        effect: "breaks",
        places: flat.map((mirror) => onMirror(mirror, "service")),
        summary: secret
          ? `The control plane's copy of the credentials for ${asCode(targetNameOf(link))} has a missing or wrong ${listedAsCode(flaws.map(([field]) => /\/([\w-]+)"\]$/.exec(field)?.[1] ?? field))}.`
          : `The control plane of ${asCode(source.name)} has no copy of the credentials for ${asCode(targetNameOf(link))}.`,
        explanation:
          "For remote discovery, the destination controller reads the target's pods with a Secret in its own namespace. Without a valid Secret, the controller does not know the cluster, and callers fail fast.",
        evidence: flaws.map(([field, observed, expected]) => evidence(source, copy, field, observed, expected)),
        fixes: [recreate(path, copy, secret !== undefined)],
      },
    ];
  },
};
