import {
  agreeing,
  asCode,
  CLEANUP_RESPECTS_NAMESPACES,
  controllerVersion,
  describe,
  endpointsEvidence,
  endpointsOf,
  evidence,
  fix,
  hasChange,
  headlessExports,
  inquiry,
  isHeadless,
  listed,
  LONGEST_NAME,
  mirrorNameOf,
  named,
  onMirror,
  present,
  qualifiedName,
  remakeMirrors,
  selectedPods,
  subjectOf,
  targetNameOf,
  type Fault,
  type HeadlessExport,
  type LinkPath,
  type LinkRule,
  type Measurements,
  type MirrorPath,
  type Pod,
  type Service,
} from "./kit";

interface Gap {
  hostname: string;
  name: string;
  /** The per-pod mirror, where only its Endpoints or its DNS record are missing. */
  own: MirrorPath | undefined;
  lack: "Service" | "Endpoints" | "record";
}

function isJustReady({ metadata, status }: Pod, measurements: Measurements): boolean {
  const readyAt = status.conditions.find(({ type }) => type === "Ready")?.lastTransitionTime;
  return [metadata.creationTimestamp, readyAt].some((time) => measurements.isRecent(time));
}

function gapsOf(
  path: LinkPath,
  { mirror, target, exported, hostnames }: HeadlessExport,
  measurements: Measurements,
): Gap[] {
  const { source, service, endpoints } = mirror;
  const { namespace } = service.metadata;
  const scaling = selectedPods(target, exported).filter((pod) => isJustReady(pod, measurements));
  return hostnames
    .filter((hostname) => !scaling.some(({ metadata, spec }) => (spec.hostname ?? metadata.name) === hostname))
    .flatMap((hostname): Gap[] => {
      const name = mirrorNameOf(path.link, hostname);
      const own = path.mirrors.find(
        (one) => one.service.metadata.namespace === namespace && one.service.metadata.name === name,
      );
      if (!own) return [{ hostname, name, own, lack: "Service" }];
      if (!endpoints) return [];
      const behind = endpointsOf(source, own.service);
      if (!behind || behind.ready.length + behind.notReady.length === 0)
        return [{ hostname, name, own, lack: "Endpoints" }];
      return endpoints.ready.some((one) => one.hostname === hostname) ? [] : [{ hostname, name, own, lack: "record" }];
    });
}

/** Such a controller deletes the per-pod mirrors whose pods a Service of the same name in another namespace lacks (linkerd2 #15200). */
function sameNameWithFewerPods(path: LinkPath, { exported, hostnames }: HeadlessExport): Service | undefined {
  if (hasChange(controllerVersion(path.controller), CLEANUP_RESPECTS_NAMESPACES) !== false) return undefined;
  return headlessExports(path).find(
    (other) =>
      other.exported.metadata.name === exported.metadata.name &&
      isHeadless(other.mirror.service) &&
      hostnames.some((hostname) => !other.hostnames.includes(hostname)),
  )?.exported;
}

function deletedForSameName(
  path: LinkPath,
  { mirror, target, exported }: HeadlessExport,
  sameName: Service,
): Pick<Fault, "explanation" | "evidence" | "fixes"> {
  const { source, link, controller } = path;
  const version = controllerVersion(controller);
  return {
    explanation: `${asCode(qualifiedName(sameName))} and ${asCode(qualifiedName(exported))} have the same name. Before \`edge-26.5.1\`, a controller that updates the first also deletes the per-pod mirrors of the second. A restart does not help.`,
    evidence: [
      evidence(
        source,
        mirror.service,
        "spec.clusterIP",
        "None, with per-pod mirrors that are deleted and recreated",
        "one lasting mirror for each ready pod",
      ),
      evidence(target, sameName, "metadata.name", sameName.metadata.name, "a name that no other headless export has"),
      evidence(
        source,
        controller.pods[0] ?? controller.workload ?? link,
        "containers[0].image",
        version,
        "edge-26.5.1 or later",
      ),
    ],
    fixes: [
      inquiry(
        "Upgrade the multicluster extension to `edge-26.5.1` (2.20) or later",
        [
          describe(
            source,
            `The controller runs ${version ? asCode(version) : "an older release"}.`,
            controller.workload ?? link,
          ),
        ],
        [
          "Keep the extension's current values when you upgrade. Until then, rename one of the two Services, or stop exporting one.",
        ],
      ),
    ],
  };
}

export const headlessHostMissing: LinkRule = {
  scope: "link",
  code: "headless-host-missing",
  title: "A pod has no mirror",
  reads: { source: ["Service", "Endpoints"], target: ["Service", "Endpoints"] },
  alsoReads: { target: ["Pod"] },
  check: (path, measurements) =>
    headlessExports(path).flatMap((one): Fault[] => {
      const { mirror, target, exported } = one;
      const { source, service } = mirror;
      const gaps = isHeadless(service) ? gapsOf(path, one, measurements) : [];
      const sameName = isHeadless(service) ? sameNameWithFewerPods(path, one) : undefined;
      const knownBug = sameName && deletedForSameName(path, one, sameName);
      if (gaps.length === 0) {
        const summary = `The controller keeps deleting per-pod mirrors of ${asCode(qualifiedName(service))}.`;
        const places = [onMirror(mirror, "endpoints")];
        return knownBug ? [{ subject: subjectOf(source, service), effect: "risk", places, summary, ...knownBug }] : [];
      }
      const { namespace, name } = service.metadata;
      const tooLong = gaps.find((gap) => gap.name.length > LONGEST_NAME);
      const empty = gaps.flatMap(({ own, lack }) => (own && lack === "Endpoints" ? [own] : []));
      const recorded = [...(mirror.endpoints?.ready ?? []), ...(mirror.endpoints?.notReady ?? [])]
        .map(({ hostname }) => hostname)
        .filter(present)
        .join(",");
      const fault: Fault = {
        subject: subjectOf(source, service),
        effect: "degrades",
        places: [onMirror(mirror, "endpoints")],
        summary: `Ready ${named(
          "pod",
          gaps.map(({ hostname }) => hostname),
        )} of ${asCode(exported.metadata.name)} in ${asCode(target.name)} cannot be reached through ${asCode(name)}.`,
        explanation: tooLong
          ? `Each pod gets its own Service. The name ${asCode(tooLong.name)} would be longer than ${LONGEST_NAME} characters.`
          : "Each pod needs its own Service, Endpoints for that Service, and a record in the headless mirror. In several releases, the controller can miss one of these when pods come and go.",
        evidence: [
          ...gaps.map((gap) =>
            gap.lack === "record" && mirror.endpoints
              ? endpointsEvidence(
                  source,
                  mirror.endpoints,
                  "subsets[].addresses[].hostname",
                  recorded,
                  `also ${gap.hostname}`,
                )
              : evidence(
                  source,
                  { kind: gap.lack, namespace, name: gap.name },
                  gap.lack === "Service" ? "metadata.name" : "subsets[].addresses",
                  undefined,
                  `a mirror of ${gap.hostname}`,
                ),
          ),
          evidence(
            source,
            service,
            "spec.clusterIP",
            `None, with no working per-pod mirror for ${listed(gaps.map(({ hostname }) => hostname))}`,
            "one mirror for each ready pod",
          ),
          mirror.backends &&
            endpointsEvidence(
              target,
              mirror.backends,
              "subsets[].addresses[].hostname",
              one.hostnames.join(","),
              "the same as in the mirror",
            ),
        ].filter(present),
        fixes: [
          tooLong
            ? inquiry("Shorten the name of the StatefulSet or the Link", [
                describe(
                  target,
                  `A pod's name, a hyphen and ${asCode(targetNameOf(path.link))} must fit in ${LONGEST_NAME} characters.`,
                  exported,
                ),
              ])
            : fix(
                "Restart the controller so that it mirrors the pods again",
                "Restarts the Link's controller. Per-pod mirrors that work are not affected.",
                [...remakeMirrors(path, empty), { notes: ["If the fault comes back, upgrade the Link's controller."] }],
              ),
        ],
      };
      if (knownBug && !tooLong && gaps.some(({ lack }) => lack === "Service"))
        return [{ ...fault, ...knownBug, evidence: [...fault.evidence, ...knownBug.evidence.slice(1)] }];
      // An error fails every mirror that it affects, so the per-pod mirrors get a finding of their own.
      const places = empty.map((own) => onMirror(own, "endpoints"));
      const summary = `Per-pod ${named(
        "mirror",
        empty.map((own) => own.service.metadata.name),
      )} ${agreeing(empty, "has", "have")} no Endpoints.`;
      return [fault, { ...fault, subject: `${fault.subject}/pods`, effect: "breaks" as const, places, summary }];
    }),
};
