import {
  describe,
  endpointsOf,
  evidence,
  fix,
  headlessExports,
  inquiry,
  isHeadless,
  listed,
  LONGEST_NAME,
  mirrorNameOf,
  onMirror,
  present,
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

export const headlessHostMissing: LinkRule = {
  scope: "link",
  code: "headless-host-missing",
  title: "A pod has no mirror",
  reads: { source: ["Service", "Endpoints"], target: ["Service", "Endpoints"] },
  alsoReads: { target: ["Pod"] },
  check: (path, measurements) =>
    headlessExports(path).flatMap((one) => {
      const { mirror, target, exported } = one;
      const { source, service } = mirror;
      const gaps = isHeadless(service) ? gapsOf(path, one, measurements) : [];
      if (gaps.length === 0) return [];
      const { namespace, name } = service.metadata;
      const tooLong = gaps.find((gap) => gap.name.length > LONGEST_NAME);
      const empty = gaps.flatMap(({ own, lack }) => (own && lack === "Endpoints" ? [own] : []));
      const fault: Fault = {
        subject: subjectOf(source, service),
        effect: "degrades",
        places: [onMirror(mirror, "endpoints")],
        summary: `the ready pod ${listed(gaps.map(({ hostname }) => hostname))} of ${exported.metadata.name} in ${target.name} cannot be reached under ${name}`,
        explanation: tooLong
          ? `Each pod gets a Service of its own, and the name ${tooLong.name} would have more than ${LONGEST_NAME} characters.`
          : "Each pod needs a Service of its own, Endpoints for that, and a record in the headless mirror. Controllers of several releases miss one when pods come and go.",
        evidence: [
          ...gaps.map((gap) =>
            gap.lack === "record"
              ? evidence(
                  source,
                  { kind: "Endpoints", namespace, name },
                  "subsets[].addresses[].hostname",
                  `no ${gap.hostname}`,
                  gap.hostname,
                )
              : evidence(
                  source,
                  { kind: gap.lack, namespace, name: gap.name },
                  gap.lack === "Service" ? "metadata.name" : "addresses",
                  undefined,
                  `a mirror of ${gap.hostname}`,
                ),
          ),
          evidence(
            source,
            service,
            "its per-pod mirrors",
            `none that works for ${listed(gaps.map(({ hostname }) => hostname))}`,
            "one for each ready pod",
          ),
          mirror.backends &&
            evidence(
              target,
              mirror.backends.object,
              "subsets[].addresses[].hostname",
              one.hostnames.join(","),
              "the same as in the mirror",
            ),
        ].filter(present),
        fixes: [
          tooLong
            ? inquiry("Shorten the StatefulSet's name, or the Link's", [
                describe(
                  target,
                  `A pod's name, a hyphen and ${targetNameOf(path.link)} must fit in ${LONGEST_NAME} characters.`,
                  exported,
                ),
              ])
            : fix(
                "Have the controller mirror the pods again",
                "The controller restarts. The pods that have a working mirror keep it.",
                [...remakeMirrors(path, empty), { notes: ["If it comes back, upgrade the Link's controller."] }],
              ),
        ],
      };
      // An error fails every mirror that it affects, so the per-pod mirrors get a finding of their own.
      const places = empty.map((own) => onMirror(own, "endpoints"));
      const summary = `the per-pod mirror ${listed(empty.map((own) => own.service.metadata.name))} has no Endpoints`;
      return [fault, { ...fault, subject: `${fault.subject}/pods`, effect: "breaks" as const, places, summary }];
    }),
};
