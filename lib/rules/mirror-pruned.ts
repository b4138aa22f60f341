import {
  agreeing,
  annotationField,
  ARGO_INSTANCE,
  ARGO_TRACKING_ID,
  asCode,
  controllerVersion,
  describe,
  evidence,
  fix,
  FLUX_LABELS,
  groupBy,
  hasChange,
  HELM_RELEASE,
  inquiry,
  isLive,
  labelField,
  LINK_EXCLUDES_LABELS,
  listed,
  listedAsCode,
  memoize,
  mergePatch,
  named,
  objectSearch,
  onMirror,
  ownerNotes,
  podsRunning,
  present,
  refOf,
  remakeMirrors,
  tagOf,
  unique,
  type ClusterView,
  type Container,
  type Fix,
  type LinkPath,
  type LinkRule,
  type MirrorPath,
  type Service,
} from "./kit";

interface Tracking {
  tool: "Argo CD" | "Flux";
  field: "labels" | "annotations";
  key: string;
  /** Flux prunes by its own inventory, and Argo CD skips a tracking id that names another object. */
  prunes: boolean;
}

const USUAL_INSTANCE = "app.kubernetes.io/instance";
const TRACKINGS: Tracking[] = [
  { tool: "Argo CD", field: "labels", key: ARGO_INSTANCE, prunes: true },
  { tool: "Argo CD", field: "labels", key: USUAL_INSTANCE, prunes: true },
  { tool: "Argo CD", field: "annotations", key: ARGO_TRACKING_ID, prunes: false },
  ...FLUX_LABELS.map((key): Tracking => ({ tool: "Flux", field: "labels", key, prunes: false })),
];
const CONTROLLERS = {
  "Argo CD": /argo-?cd.*application-controller|^application-controller/,
  Flux: /(kustomize|helm)-controller$/,
};

function toolsNamed(names: string[]): string[] {
  const distinct = unique(names);
  return Object.entries(CONTROLLERS)
    .filter(([, pattern]) => distinct.some((name) => pattern.test(name)))
    .map(([tool]) => tool);
}

const toolsByDeployment = objectSearch("Deployment", (all) => toolsNamed(all.map(({ metadata }) => metadata.name)));
const toolsByPod = objectSearch("Pod", (pods) => {
  const live = pods.filter(isLive);
  return toolsNamed([
    ...live.map(({ metadata }) => metadata.labels?.["app.kubernetes.io/name"] ?? ""),
    ...live.map(({ metadata }) => metadata.ownerReferences[0]?.name ?? ""),
  ]);
});

function isRunning(cluster: ClusterView, tool: string): boolean {
  return toolsByDeployment(cluster).includes(tool) || toolsByPod(cluster).includes(tool);
}

function isArgo({ image }: Container): boolean {
  return /(?:^|\/)argo-?cd[:@]/.test(image);
}

const argoPods = podsRunning(isArgo);

/** Argo CD tracks by label until 3.0, and by annotation since. Undefined where its image does not tell. */
const argoTracksByLabel = memoize((cluster: ClusterView): boolean | undefined => {
  const majors = [...argoPods(cluster), ...cluster.all("Deployment").map(({ spec }) => spec.template)]
    .flatMap(({ spec }) => spec.containers.filter(isArgo))
    .map(({ image }) => /^v?(\d+)\./.exec(tagOf(image) ?? "")?.[1])
    .filter(present);
  return majors.length > 0 ? majors.every((major) => Number(major) < 3) : undefined;
});

function marksOn({ metadata }: Service): Tracking[] {
  return TRACKINGS.filter(({ field, key }) => metadata[field]?.[key] !== undefined);
}

const markedServices = objectSearch("Service", (services) => services.filter((service) => marksOn(service).length > 0));

function trackingsOf(cluster: ClusterView, service: Service): Tracking[] {
  const [{ metadata }, marked] = [service, marksOn(service)];
  if (marked.length === 0) return [];
  const byLabel = argoTracksByLabel(cluster);
  // Nearly every chart sets that label, so there it counts only for a release that is known to track by it.
  const isUnused = metadata.labels?.["app.kubernetes.io/managed-by"] === "Helm" ? !byLabel : byLabel === false;
  // Helm's own installs have that label too, and so do Argo CD's when it tracks by something else.
  const isMereName = [
    metadata.annotations?.[HELM_RELEASE],
    metadata.annotations?.[ARGO_TRACKING_ID],
    metadata.labels?.[ARGO_INSTANCE],
  ].some(present);
  return marked.filter(
    ({ tool, key }) => !(key === USUAL_INSTANCE && (isMereName || isUnused)) && isRunning(cluster, tool),
  );
}

function exclusionList({ field }: Tracking): "excludedLabels" | "excludedAnnotations" {
  return field === "labels" ? "excludedLabels" : "excludedAnnotations";
}

function exclude(path: LinkPath, trackings: Tracking[], mirrors: MirrorPath[]): Fix {
  const { source, link, controller } = path;
  const title = "Keep the tracking labels and annotations off the mirrors";
  if (hasChange(controllerVersion(controller), LINK_EXCLUDES_LABELS) === false) {
    return inquiry(title, [
      describe(
        source,
        "A Link has `excludedLabels` and `excludedAnnotations` from `edge-25.3.4` (2.18). Until you upgrade, make the GitOps tool track by annotation, or turn off its pruning.",
        link,
      ),
    ]);
  }
  const lists = [...groupBy(trackings, exclusionList)];
  const patch = {
    spec: Object.fromEntries(
      lists.map(([name, own]) => [name, unique([...(link.spec[name] ?? []), ...own.map(({ key }) => key)])]),
    ),
  };
  const before = { spec: Object.fromEntries(lists.map(([name]) => [name, link.spec[name] ?? null])) };
  return fix(title, "Recreates these mirrors with new ClusterIPs. Calls to the mirrors fail for a few seconds.", [
    {
      steps: [
        mergePatch(source, `Add the keys to the Link's ${listedAsCode(lists.map(([name]) => name))}.`, link, patch),
      ],
      undo: [mergePatch(source, "Restore the Link.", link, before)],
      notes: ownerNotes(source, refOf(link), `merge ${asCode(JSON.stringify(patch))}`),
    },
    ...remakeMirrors(path, mirrors),
  ]);
}

export const mirrorPruned: LinkRule = {
  scope: "link",
  code: "mirror-pruned",
  title: "GitOps tool tracks the mirror",
  reads: { source: ["Service"] },
  alsoReads: { source: ["Pod", "Deployment"] },
  couldFail: "no mirror",
  check: (path) => {
    const { source, link } = path;
    if (markedServices(source).length === 0) return [];
    const tracked = path.mirrors.filter(
      ({ service, memberOf }) => !memberOf && trackingsOf(source, service).length > 0,
    );
    const isAtRisk = ({ service }: MirrorPath): boolean =>
      argoTracksByLabel(source) !== false && trackingsOf(source, service).some(({ prunes }) => prunes);
    return [...groupBy(tracked, isAtRisk)].map(([isPruned, mirrors]) => {
      const [{ service }] = mirrors;
      const own = trackingsOf(source, service);
      const tools = listed(unique(own.map(({ tool }) => tool)));
      return {
        subject: `${path.id}/${isPruned ? "pruned" : "claimed"}`,
        effect: isPruned ? "risk" : "advice",
        places: mirrors.map((mirror) => onMirror(mirror, "mirror")),
        summary: `${named(
          "Mirror",
          mirrors.map((mirror) => mirror.service.metadata.name),
          3,
        )} ${agreeing(mirrors, "has", "have")} tracking metadata of ${tools}, copied from the ${agreeing(mirrors, "export", "exports")}.`,
        explanation: isPruned
          ? `If ${tools} in ${asCode(source.name)} has an application with that name, ${tools} prunes the mirror. Calls fail until the controller recreates the mirror.`
          : `${tools} may show the mirror as one of its own resources. Current releases do not prune by this label or annotation.`,
        evidence: [
          ...own.map(({ field, key }) =>
            evidence(
              source,
              service,
              (field === "labels" ? labelField : annotationField)(key),
              service.metadata[field]?.[key],
              "absent",
            ),
          ),
          ...[...groupBy(own, exclusionList)].map(([list, marks]) =>
            evidence(source, link, `spec.${list}`, link.spec[list]?.join(","), listed(marks.map(({ key }) => key))),
          ),
        ],
        fixes: [exclude(path, unique(mirrors.flatMap((mirror) => trackingsOf(source, mirror.service))), mirrors)],
      };
    });
  },
};
