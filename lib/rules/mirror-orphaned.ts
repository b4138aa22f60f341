import {
  agreeing,
  asCode,
  CLUSTER_NAME,
  evidence,
  fix,
  groupBy,
  inquiry,
  labelField,
  labelList,
  memoize,
  MIRRORED_SERVICE,
  mirroredCluster,
  named,
  onMirror,
  qualifiedName,
  remove,
  step,
  type ClusterRule,
  type ClusterView,
  type Fault,
  type Fix,
  type LinkPath,
  type MirrorPath,
} from "./kit";

const MOST_SHOWN = 3;

function deletion(cluster: ClusterView, mirrors: MirrorPath[]): Fix {
  return fix(
    `Delete the leftover ${agreeing(mirrors, "mirror", "mirrors")}`,
    "Callers get a DNS error instead of a failed call. Only a controller can recreate a mirror.",
    [{ steps: mirrors.map(({ service }) => remove(cluster, `Delete ${asCode(qualifiedName(service))}.`, service)) }],
  );
}

function leftOver(mirrors: MirrorPath[]): string {
  const names = mirrors.map(({ service }) => qualifiedName(service));
  return `${named("Mirror", names, MOST_SHOWN)} ${agreeing(names, "is", "are")} left over.`;
}

function withoutLink(cluster: ClusterView, name: string, mirrors: MirrorPath[]): Fault {
  const relink = inquiry(
    `Link to ${asCode(name)} again`,
    [
      step(cluster, "List the Services that the Link left behind.", [
        ["kubectl", "get", "services", "-A", "-l", `${MIRRORED_SERVICE}=true,${CLUSTER_NAME}=${name}`],
      ]),
    ],
    [
      `Run ${asCode(`linkerd multicluster link-gen --cluster-name ${name}`)} (\`link\` before 2.18) against that cluster. Apply the output to ${asCode(cluster.name)}.`,
    ],
  );
  return {
    subject: `${cluster.name}/${name}`,
    effect: "risk",
    places: mirrors.map((mirror) => onMirror(mirror, mirror.mode === "remote-discovery" ? "external" : "endpoints")),
    summary: `The Link to ${asCode(name)} is gone. ${leftOver(mirrors)}`,
    explanation:
      "Deleting a Link does not delete its mirrors. The mirrors work as long as that gateway does, but are never updated.",
    evidence: mirrors
      .slice(0, MOST_SHOWN)
      .map(({ service }) => evidence(cluster, service, labelField(CLUSTER_NAME), name, "the target of a Link")),
    fixes: [deletion(cluster, mirrors), relink],
  };
}

const exportedAlone = memoize(
  ({ exports }: LinkPath) => new Set(exports.filter(({ mode }) => mode !== "federated").map(({ service }) => service)),
);

/** A per-pod mirror shares its parent's export. */
function lossOf({ service, link, exported, memberOf }: MirrorPath): "gone" | "withdrawn" | undefined {
  if (!link?.target || memberOf) return undefined;
  if (!exported) return link.target.provesAbsence("Service", service.metadata.namespace) ? "gone" : undefined;
  return exportedAlone(link).has(exported) ? undefined : "withdrawn";
}

function withoutExport(path: LinkPath, isGone: boolean, mirrors: MirrorPath[]): Fault[] {
  const { source, target } = path;
  const whole = mirrors.filter(({ exportName }) => exportName.hostname === undefined);
  const parents = whole.length > 0 ? whole : mirrors;
  if (!target) return [];
  // A cluster that only has the Link's name may be another, if neither an export nor the gateway is there.
  const isSure = path.mirrors.some(({ exported }) => exported) || path.routes.traffic.some(({ gateway }) => gateway);
  const exports = named(
    "Service",
    parents.map(({ exportName }) => exportName.name),
    3,
  );
  return [
    {
      subject: `${path.id}/${isGone ? "gone" : "withdrawn"}`,
      effect: isGone && isSure ? "breaks" : "risk",
      places: mirrors.map((mirror) => onMirror(mirror, "service")),
      summary: `${leftOver(parents)} ${isGone ? `${asCode(target.name)} has no ${exports}` : `Link ${asCode(path.link.metadata.name)} no longer selects ${exports}`}.`,
      explanation: `${isGone ? "Calls have nowhere to go." : "Calls can still work, but the mirror is never updated."} A running controller deletes leftover mirrors, so check that the controller is running.`,
      evidence: parents.slice(0, MOST_SHOWN).flatMap(({ service, exported, exportName: { name } }) => {
        const remote = { kind: "Service", namespace: service.metadata.namespace, name };
        return [
          evidence(
            source,
            service,
            "metadata.name",
            `${service.metadata.name}, whose export is ${isGone ? "gone" : "not selected"}`,
            `a mirror of ${qualifiedName(remote)}`,
          ),
          evidence(
            target,
            remote,
            isGone ? "metadata.name" : "metadata.labels",
            labelList(exported?.metadata.labels),
            isGone ? "an exported Service" : "a label that the Link selects",
          ),
        ];
      }),
      fixes: [deletion(source, mirrors)],
    },
  ];
}

export const mirrorOrphaned: ClusterRule = {
  scope: "cluster",
  code: "mirror-orphaned",
  title: "Mirror is left over",
  reads: { source: ["Service", "Link"] },
  alsoReads: { target: ["Namespace", "Service"] },
  check: ({ cluster, links, mirrors }) => {
    const unlinked = mirrors.filter(({ link, mode }) => !link && mode !== "federated");
    return [
      ...[...groupBy(unlinked, ({ service }) => mirroredCluster(service) ?? "")].map(([name, own]) =>
        withoutLink(cluster, name, own),
      ),
      ...links.flatMap((path) =>
        [...groupBy(path.mirrors, lossOf)].flatMap(([loss, own]) =>
          loss ? withoutExport(path, loss === "gone", own) : [],
        ),
      ),
    ];
  },
};
