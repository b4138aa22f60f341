import {
  absent,
  apexOf,
  asCode,
  backendField,
  backendsOf,
  backendTrouble,
  describe,
  evidence,
  fix,
  groupBy,
  inquiry,
  isForFailover,
  listedAsCode,
  mirrorsAmong,
  mirrorsByService,
  onSplitCalls,
  present,
  ROUTE_KINDS,
  setWeight,
  splitsOf,
  splitSubject,
  takesAllCalls,
  unique,
  type ClusterRule,
  type Fault,
  type Fix,
  type MirrorsByService,
  type NonEmpty,
  type Place,
  type Split,
  type SplitBackend,
} from "./kit";

const FIX_TITLE = "Give the backends a weight";

/** A route fails outright. Other kinds send the calls to their own Service. Failover splits are left to failover-stuck. */
function failsWithoutWeight(split: Split, mirrors: MirrorsByService): boolean {
  if (split.backends.length > 0 || split.standbys.length === 0) return false;
  if (split.parent) return true;
  const apex = apexOf(split);
  return !!apex && !mirrors.has(apex) && !isForFailover(split) && backendsOf(split.cluster, apex)?.ready.length === 0;
}

function fixByWeights(splits: NonEmpty<Split>, mirrors: MirrorsByService): Fix {
  const [first] = splits;
  const able = splits.map((split) => split.standbys.filter((backend) => !backendTrouble(split, backend, mirrors)));
  if (able.some((backends) => backends.length === 0))
    return inquiry(FIX_TITLE, [describe(first.cluster, "Restore a backend, and give it a weight.", first.object)]);
  const names = unique(able.flat().map(({ name }) => name));
  return fix(
    FIX_TITLE,
    "None. Those calls fail now.",
    [setWeight(first, able.flat(), 1)],
    [`Calls are meant to go to ${listedAsCode(names)}${names.length > 1 ? ", in equal shares" : ""}.`],
  );
}

/** One finding stands for all the rules and parents of a route. */
function faultOf(splits: NonEmpty<Split>, mirrors: MirrorsByService): Fault | undefined {
  const [{ cluster, object, apex, parent, standbys }] = splits;
  // A proxy builds all the rules for a port at once, so one rule's fault takes every call with it.
  const whole = splits.map((split) => ({ ...split, isConditional: false }));
  const onMirrors = whole.filter((split) => mirrors.has(apexOf(split)));
  const isOnMirror = onMirrors.length > 0;
  const placesAmong = (split: Split, services: Pick<SplitBackend, "service">[]): Place[] =>
    mirrorsAmong(services, mirrors).map((mirror) => onSplitCalls(split, mirror, true));
  const places = isOnMirror
    ? onMirrors.flatMap((split) => placesAmong(split, [{ service: apexOf(split) }]))
    : whole.flatMap((split) => placesAmong(split, split.standbys));
  if (places.length === 0) return undefined;
  return {
    subject: splitSubject(splits[0]),
    effect: isOnMirror && onMirrors.every(takesAllCalls) ? "breaks" : "degrades",
    places,
    summary: `${object.kind} ${asCode(object.metadata.name)} gives no backend a weight, so calls to ${asCode(apex.name)} fail.`,
    explanation: parent
      ? "A caller's proxy cannot build a route in which a rule has several backends and no weight. Calls that match another rule fail too."
      : `With no weight, calls go to ${asCode(apex.name)} itself, which has no ready endpoint.`,
    evidence: standbys.map((backend) =>
      evidence(
        cluster,
        object,
        backendField(backend, "weight"),
        backend.weight ?? absent("the default is 0"),
        "above 0 for some backend",
      ),
    ),
    fixes: [fixByWeights(splits, mirrors)],
  };
}

export const splitNoWeight: ClusterRule = {
  scope: "cluster",
  code: "split-no-weight",
  title: "Split gives no backend a weight",
  reads: { source: ["Service"] },
  alsoReads: { source: ["Endpoints", ...ROUTE_KINDS, "ConfigMap", "Pod"] },
  showsInCalls: "never",
  check: ({ cluster, mirrors }) => {
    if (splitsOf(cluster).length === 0) return [];
    const byService = mirrorsByService(mirrors);
    const failing = splitsOf(cluster).filter((split) => failsWithoutWeight(split, byService));
    return [...groupBy(failing, ({ object }) => object).values()]
      .map((splits) => faultOf(splits, byService))
      .filter(present);
  },
};
