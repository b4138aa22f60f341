import {
  absent,
  apexOf,
  asCode,
  backendField,
  backendTrouble,
  describe,
  evidence,
  fix,
  groupBy,
  inquiry,
  listedAsCode,
  mirrorsAmong,
  mirrorsByService,
  onCallsTo,
  onSplitCalls,
  percent,
  present,
  ROUTE_KINDS,
  setWeight,
  splitsOf,
  splitSubject,
  takesAllCalls,
  type ClusterRule,
  type Fault,
  type MirrorsByService,
  type Place,
  type Split,
} from "./kit";

function faultOf(split: Split, mirrors: MirrorsByService): Fault | undefined {
  const { cluster, object, apex, backends, standbys } = split;
  const inUse = mirrorsAmong([{ service: apexOf(split) }, ...backends], mirrors);
  const involved = inUse.length > 0 ? inUse : mirrorsAmong(standbys, mirrors);
  const empty = backends.filter((backend) => backendTrouble(split, backend, mirrors));
  const [first] = empty;
  if (!first || involved.length === 0) return undefined;
  const share = empty.reduce((sum, backend) => sum + backend.share, 0);
  const isTotal = empty.length === backends.length;
  const spare = isTotal
    ? standbys.filter((backend) => backend.service && !backendTrouble(split, backend, mirrors))
    : [];
  const emptyMirrors = empty.map(({ service }) => mirrors.get(service));
  const restore = inquiry(`Restore ${asCode(first.name)}`, [
    describe(
      cluster,
      first.service ? "Check why the Service has no endpoint." : "Fix the backend's name, or create that Service.",
      first.service ?? object,
    ),
  ]);
  // A mirror that only stands by still answers those who call it by name.
  const isBroken = isTotal && inUse.length > 0 && (!mirrors.has(apexOf(split)) || takesAllCalls(split));
  // The finding stands for all the rules of a route, and another rule may have another port.
  const isOnePort = !isBroken && splitsOf(cluster).every((other) => other === split || other.object !== object);
  return {
    subject: splitSubject(split),
    effect: isBroken ? "breaks" : "degrades",
    follows: emptyMirrors.every(present) ? emptyMirrors : undefined,
    places: involved.map((mirror): Place =>
      isOnePort ? onSplitCalls(split, mirror, isTotal) : onCallsTo(mirror, "mirror"),
    ),
    summary: `${object.kind} ${asCode(object.metadata.name)} sends ${percent(share)} of calls for ${asCode(apex.name)} to ${listedAsCode(empty.map(({ name }) => name))}. Backend ${asCode(first.name)} ${backendTrouble(split, first, mirrors) ?? ""}.`,
    explanation:
      "Up to that share of calls fails. A busy caller's proxy skips a backend with no endpoint after 3 s, and tries that backend again after a pause in the calls.",
    evidence: empty.flatMap((backend) => {
      const { weight, name, namespace } = backend;
      return [
        evidence(
          cluster,
          object,
          backendField(backend, "weight"),
          weight ?? absent("the default is 1"),
          `0, while ${name} cannot answer`,
        ),
        evidence(
          cluster,
          { kind: "Service", namespace, name },
          "metadata.name",
          backend.service ? `${name}, with no ready endpoint` : undefined,
          "a Service with a ready endpoint",
        ),
      ];
    }),
    fixes:
      isTotal && spare.length === 0
        ? [restore]
        : [
            fix(
              "Move the weight to the other backends",
              `The other backends take all calls. Undo this when ${asCode(first.name)} answers again.`,
              [...(spare.length > 0 ? [setWeight(split, spare, 1)] : []), setWeight(split, empty, 0)],
            ),
            restore,
          ],
  };
}

export const splitBackendEmpty: ClusterRule = {
  scope: "cluster",
  code: "split-backend-empty",
  title: "Split sends calls to an empty backend",
  reads: { source: ["Service"] },
  alsoReads: { source: ["Endpoints", ...ROUTE_KINDS, "ConfigMap", "Pod"] },
  showsInCalls: "never",
  check: ({ cluster, mirrors }) => {
    if (splitsOf(cluster).length === 0) return [];
    const byService = mirrorsByService(mirrors);
    // A route's rules are one finding, told by the first that has an empty backend, and best by one that is its own cause.
    return [...groupBy(splitsOf(cluster), ({ object }) => object).values()]
      .map((splits) => splits.map((split) => faultOf(split, byService)).filter(present))
      .map((faults) => faults.find(({ follows }) => !follows) ?? faults[0])
      .filter(present);
  },
};
