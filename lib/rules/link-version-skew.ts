import {
  asCode,
  CONTROLLER_RESTART_DISTURBS,
  controllerVersion,
  describe,
  evidence,
  fix,
  hasChange,
  inquiry,
  isReady,
  LINK_PARSED_IN_PARTS,
  LINK_V1ALPHA2,
  LINK_V1ALPHA3,
  listedAsCode,
  mergePatch,
  onLane,
  ownerNotes,
  present,
  PROBE_HAS_THRESHOLD,
  PROBE_THRESHOLD_DEFAULTED,
  refOf,
  restartController,
  targetNameOf,
  usesGateway,
  withoutController,
  type Fault,
  type LinkPath,
  type LinkRule,
  type Measurements,
} from "./kit";

const DURATION = /^\+?(?:0|(?:(?:\d+\.?\d*|\.\d+)(?:ns|us|µs|ms|s|m|h))+)$/;
const FIELDS = [
  { key: "period", form: DURATION, usual: "3s", expected: "a duration with a unit, such as 3s" },
  { key: "timeout", form: DURATION, usual: "30s", expected: "a duration with a unit, such as 30s" },
  { key: "failureThreshold", form: /^\d{1,9}$/, usual: "3", expected: "a whole number" },
] as const;

/** Through 2.17 a controller rejects the whole Link. In later ones only its probe does not start. */
function harmOf(path: LinkPath): Pick<Fault, "effect" | "places" | "explanation"> {
  if (hasChange(controllerVersion(path.controller), LINK_PARSED_IN_PARTS) === false) {
    const harm = withoutController(path);
    return { ...harm, explanation: `This controller rejects the whole Link. ${harm.explanation}` };
  }
  return {
    effect: "breaks",
    places: [onLane(path, "probe", "mirror")],
    explanation:
      "The controller logs a parse error and never probes. Linkerd reports the gateway as dead, even if the data port answers.",
  };
}

function unparsed(path: LinkPath): Fault | undefined {
  const { source, link } = path;
  const { probeSpec } = link.spec;
  // A Link with no probeSpec at all is link-incomplete's.
  const bad = FIELDS.filter(({ key, form }) =>
    probeSpec[key] === undefined
      ? key === "period" && !!probeSpec.port && !!probeSpec.path
      : !form.test(probeSpec[key]),
  );
  if (bad.length === 0 || !usesGateway(link)) return undefined;
  const fixed = ({ key, form, usual }: (typeof FIELDS)[number]): string =>
    [`${probeSpec[key] ?? ""}s`, usual].find((value) => form.test(value)) ?? usual;
  const patch = { spec: { probeSpec: Object.fromEntries(bad.map((field) => [field.key, fixed(field)])) } };
  const before = { spec: { probeSpec: Object.fromEntries(bad.map(({ key }) => [key, probeSpec[key] ?? null])) } };
  return {
    subject: path.id,
    summary: `The controller of Link ${asCode(link.metadata.name)} cannot parse ${listedAsCode(bad.map(({ key }) => `probeSpec.${key}`))}.`,
    ...harmOf(path),
    evidence: bad.map(({ key, expected }) =>
      evidence(source, link, `spec.probeSpec.${key}`, probeSpec[key] === "" ? '""' : probeSpec[key], expected),
    ),
    fixes: [
      fix("Fix the Link's `probeSpec`", CONTROLLER_RESTART_DISTURBS, [
        {
          steps: [mergePatch(source, "Set values that the controller can parse.", link, patch)],
          undo: [mergePatch(source, "Restore the Link.", link, before)],
          notes: [
            ...ownerNotes(source, refOf(link), `merge ${asCode(JSON.stringify(patch))}`),
            "A `linkerd` CLI from a different release writes such Links. Upgrade the CLI before you regenerate this Link with `link-gen`.",
          ],
        },
        restartController(path, " so that it starts to probe again"),
      ]),
    ],
  };
}

/** What the controller needs, and the CRD that served this Link does not have. */
function lackOf({ link, controller }: LinkPath): string | undefined {
  const version = controllerVersion(controller);
  const served = link.apiVersion.split("/")[1] ?? "";
  if (hasChange(version, LINK_V1ALPHA3) && ["v1alpha1", "v1alpha2"].includes(served)) return "v1alpha3";
  if (hasChange(version, LINK_V1ALPHA2) && served === "v1alpha1") return "v1alpha2";
  const needsFields = hasChange(version, PROBE_HAS_THRESHOLD) && !hasChange(version, PROBE_THRESHOLD_DEFAULTED);
  return needsFields && link.spec.probeSpec.timeout === undefined
    ? "probeSpec.timeout and failureThreshold"
    : undefined;
}

function olderCrd(path: LinkPath, measurements: Measurements): Fault | undefined {
  const { source, link, controller } = path;
  const lack = lackOf(path);
  // A dump may hold a Link in an older version than the newest that is served, so a controller at work outranks it.
  const isAtWork =
    path.mirrors.length > 0 && controller.pods.some(isReady) && measurements.belief(path)?.alive !== false;
  if (!lack || source.isRendered || (isAtWork && lack.startsWith("v1"))) return undefined;
  const version = controllerVersion(controller) ?? "";
  return {
    subject: `${path.id}/crd`,
    summary: `The controller of Link ${asCode(link.metadata.name)} runs ${asCode(version)}. The installed Link CRD is older, and lacks ${listedAsCode(lack.split(" and "))}.`,
    ...withoutController(path),
    evidence: [
      evidence(
        source,
        link,
        lack.startsWith("v1") ? "apiVersion" : "spec.probeSpec.timeout",
        lack.startsWith("v1") ? link.apiVersion : undefined,
        lack,
      ),
    ],
    fixes: [
      inquiry(
        "Upgrade the multicluster extension",
        [
          describe(source, "Check which versions the CRD serves.", {
            kind: "CustomResourceDefinition",
            namespace: "",
            name: "links.multicluster.linkerd.io",
          }),
        ],
        [
          `Upgrade the multicluster chart in ${asCode(source.name)} to ${asCode(version)}, with its current values. Then regenerate the Link with ${asCode(`linkerd multicluster link-gen --cluster-name ${targetNameOf(link)}`)}.`,
        ],
      ),
    ],
  };
}

export const linkVersionSkew: LinkRule = {
  scope: "link",
  code: "link-version-skew",
  title: "Link does not match its controller",
  reads: { source: [] },
  couldFail: "no mirror",
  check: (path, measurements) => [unparsed(path), olderCrd(path, measurements)].filter(present),
};
