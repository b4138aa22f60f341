import {
  agreeing,
  asCode,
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
  named,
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
    ? `\`enableHeadlessServices: true\` in the multicluster chart's \`controllers\` entry for ${asCode(link.metadata.name)}`
    : "`--set enableHeadlessServices=true` whenever you run `linkerd multicluster link`";
  return {
    steps: [
      jsonPatch(source, "Turn on headless mirroring (chart value `enableHeadlessServices`).", deployment, [
        { op: "test", path: `${args}/0`, value: "service-mirror" },
        { op: "add", path: `${args}/1`, value: HEADLESS_FLAG },
      ]),
      step(source, "Wait for the new controller.", [kubectlOn(deployment, ["rollout", "status"], "--timeout=180s")]),
    ],
    undo: [
      jsonPatch(source, "Turn off headless mirroring.", deployment, [
        { op: "test", path: `${args}/1`, value: HEADLESS_FLAG },
        { op: "remove", path: `${args}/1` },
      ]),
    ],
    notes: [ownerNotes(source, refOf(deployment), `use ${value}`)[0] ?? `To keep this after upgrades, use ${value}.`],
  };
}

function mirrorEachPod(path: LinkPath, mirrors: MirrorPath[]): Fix {
  const title = "Mirror each pod (`enableHeadlessServices`)";
  const isOn = hasFlag(path.controller, HEADLESS_FLAG);
  const turnOn = isOn === false ? addFlag(path) : undefined;
  if (!isOn && !turnOn)
    return inquiry(title, [
      describe(
        path.source,
        "Set `enableHeadlessServices=true` for this Link's controller. Then delete these mirrors and restart the controller.",
        path.link,
      ),
    ]);
  return fix(
    title,
    "Recreates these mirrors, because a Service cannot drop its ClusterIP. Calls to the mirrors fail for a few seconds.",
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
        summary: `Headless ${named(
          "export",
          own.map((one) => one.exported.metadata.name),
        )} ${agreeing(own, "has a mirror", "have mirrors")} with a ClusterIP. Names such as ${asCode(`${hostnames[0] ?? ""}.${mirror.service.metadata.name}`)} do not resolve.`,
        explanation: `${isOn ? "The mirror was created before the pods had host names, or before headless mirroring was on. The controller does not convert an existing mirror." : "A controller mirrors single pods only with `enableHeadlessServices`."} Callers that use only the Service's name are not affected.`,
        evidence: [
          evidence(source, mirror.service, "spec.clusterIP", mirror.service.spec.clusterIP, "None"),
          evidence(target, exported, "spec.clusterIP", "None", "the same as on the mirror"),
          ...(isOn === false && runner
            ? [evidence(source, runner, `containers[].args ${HEADLESS_FLAG}`, undefined, HEADLESS_FLAG)]
            : []),
        ],
        fixes: [mirrorEachPod(path, mirrors)],
      };
    });
  },
};
