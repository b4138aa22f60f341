import {
  describe,
  diallingsOf,
  evidence,
  fix,
  groupBy,
  hasFlag,
  HEADLESS_FLAG,
  headlessExports,
  inquiry,
  isHeadless,
  jsonPatch,
  kubectlOn,
  listed,
  onMirror,
  ownerNotes,
  refOf,
  remakeMirrors,
  step,
  type Edit,
  type Fix,
  type LinkPath,
  type LinkRule,
  type MirrorPath,
} from "./kit";

function usesOnlyServiceName({ source, service: { metadata } }: MirrorPath): boolean {
  const diallings = diallingsOf(source, metadata.namespace, metadata.name);
  return diallings.length > 0 && diallings.every(({ hostname }) => hostname === undefined);
}

/** The flag goes right after the command, since the Link's name must stay last. */
function addFlag({ source, link, controller }: LinkPath): Edit | undefined {
  const [deployment] = controller.deployments;
  if (!deployment) return undefined;
  const args = "/spec/template/spec/containers/0/args";
  const value = controller.chartManaged
    ? `enableHeadlessServices: true in the multicluster chart's controllers entry for ${link.metadata.name}`
    : "--set enableHeadlessServices=true whenever you run linkerd multicluster link";
  return {
    steps: [
      jsonPatch(source, "Turn headless mirroring on (the chart value enableHeadlessServices).", deployment, [
        { op: "test", path: `${args}/0`, value: "service-mirror" },
        { op: "add", path: `${args}/1`, value: HEADLESS_FLAG },
      ]),
      step(source, "Wait for the new controller.", [kubectlOn(deployment, ["rollout", "status"], "--timeout=180s")]),
    ],
    undo: [
      jsonPatch(source, "Turn it off again.", deployment, [
        { op: "test", path: `${args}/1`, value: HEADLESS_FLAG },
        { op: "remove", path: `${args}/1` },
      ]),
    ],
    notes: [ownerNotes(source, refOf(deployment), `set ${value}`)[0] ?? `To keep it through upgrades, set ${value}.`],
  };
}

function mirrorEachPod(path: LinkPath, mirrors: MirrorPath[]): Fix {
  const title = "Mirror each pod (enableHeadlessServices)";
  const isOn = hasFlag(path.controller, HEADLESS_FLAG);
  const turnOn = isOn === false ? addFlag(path) : undefined;
  if (!isOn && !turnOn)
    return inquiry(title, [
      describe(
        path.source,
        "Set enableHeadlessServices=true for this Link's controller. Then delete these mirrors, and restart it.",
        path.link,
      ),
    ]);
  return fix(
    title,
    "A ClusterIP cannot be taken off a Service, so these mirrors are made anew, and calls to them fail for a few seconds.",
    [turnOn ?? {}, ...remakeMirrors(path, mirrors)],
  );
}

export const headlessFlattened: LinkRule = {
  scope: "link",
  code: "headless-flattened",
  title: "Headless export has a ClusterIP mirror",
  reads: { source: ["Service"], target: ["Service", "Endpoints"] },
  couldFail: "no mirror",
  check: (path) => {
    const { source, controller } = path;
    const flattened = headlessExports(path).filter(
      ({ mirror, hostnames }) => !isHeadless(mirror.service) && hostnames.length > 0,
    );
    return [...groupBy(flattened, ({ mirror }) => usesOnlyServiceName(mirror))].map(([isHarmless, own]) => {
      const [{ mirror, target, exported, hostnames }] = own;
      const mirrors = own.map((one) => one.mirror);
      const isOn = hasFlag(controller, HEADLESS_FLAG);
      const runner = controller.deployments[0] ?? controller.pods[0];
      return {
        subject: `${path.id}/${isHarmless ? "unused" : "pods"}`,
        effect: isHarmless ? "advice" : "risk",
        places: mirrors.map((one) => onMirror(one, "mirror")),
        summary: `the export ${listed(own.map((one) => one.exported.metadata.name))} is headless, but its mirror has a ClusterIP, so names such as ${hostnames[0] ?? ""}.${mirror.service.metadata.name} do not resolve`,
        explanation: `${isOn ? "The mirror was made before its pods had host names, or before headless mirroring was on, and stays as it was made." : "A controller mirrors single pods only with enableHeadlessServices."} Callers that use only the Service's name are fine.`,
        evidence: [
          evidence(source, mirror.service, "spec.clusterIP", mirror.service.spec.clusterIP, "None"),
          evidence(target, exported, "spec.clusterIP", "None", "the same as on its mirror"),
          ...(isOn === false && runner
            ? [evidence(source, runner, `containers[].args ${HEADLESS_FLAG}`, undefined, HEADLESS_FLAG)]
            : []),
        ],
        fixes: [mirrorEachPod(path, mirrors)],
      };
    });
  },
};
