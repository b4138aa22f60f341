import {
  asCode,
  backendField,
  describe,
  evidence,
  fix,
  inquiry,
  listedAsCode,
  onCallsTo,
  percent,
  present,
  ROUTE_KINDS,
  setWeight,
  sortBy,
  splitsInto,
  splitsOn,
  subjectOf,
  usesGatewayPath,
  type ClusterRule,
  type Fault,
  type MirrorPath,
  type Service,
  type Split,
  type SplitBackend,
} from "./kit";

/** A gateway calls the export as any caller would, so a split on it may send the call on to another mirror. */
interface Turn {
  split: Split;
  backend: SplitBackend;
  next: MirrorPath;
}

function isFollowed({ split }: Turn): boolean {
  return !["HTTPRoute", "GRPCRoute"].includes(split.object.kind);
}

type Mirrors = Map<Service | undefined, MirrorPath>;

function turnsAfter({ link, exported }: MirrorPath, mirrors: Mirrors): Turn[] {
  return (link?.target && exported ? splitsOn(link.target, exported) : []).flatMap((split) =>
    split.backends.flatMap((backend) => {
      const next = mirrors.get(backend.service);
      return next ? [{ split, backend, next }] : [];
    }),
  );
}

/** The shortest way from a mirror back to itself, by some of the turns. */
function loopFrom(start: MirrorPath, mirrors: Mirrors, isTaken: (turn: Turn) => boolean): Turn[] | undefined {
  const ways = new Map<MirrorPath, Turn[]>([[start, []]]);
  for (const [mirror, way] of ways) {
    for (const turn of turnsAfter(mirror, mirrors).filter(isTaken)) {
      if (turn.next === start) return [...way, turn];
      if (!ways.has(turn.next)) ways.set(turn.next, [...way, turn]);
    }
  }
  return undefined;
}

function faultOf(mirror: MirrorPath, turns: Turn[]): Fault {
  const loop = sortBy(turns, ({ split }) => subjectOf(split.cluster, split.object));
  const share = loop.reduce((product, { backend }) => product * backend.share, 1);
  const shared = loop.find(({ backend }) => backend.share < 1);
  const ignored = loop.find((turn) => !isFollowed(turn))?.split.object.kind;
  const lasting =
    "Export a second Service for the same pods, with no split on it. Use that Service's mirrors in the splits.";
  return {
    subject: loop.map(({ split }) => subjectOf(split.cluster, split.object)).join("+"),
    effect: ignored ? "advice" : share === 1 ? "breaks" : "degrades",
    places: [onCallsTo(mirror, "service")],
    summary: `The splits in ${listedAsCode(loop.map(({ split }) => split.cluster.name))} send calls to each other's mirrors${ignored ? "" : ", in a loop"}.`,
    explanation: ignored
      ? `A gateway does not follow the ${ignored} on the Service that it calls, so no call loops. With ServiceProfiles or TrafficSplits instead, some calls would get a 508.`
      : `A gateway follows the split on the Service that it calls. About ${percent(share)} of calls to the mirror return to a gateway that they already passed, and get a 508.`,
    evidence: loop.map(({ split, backend }) =>
      evidence(
        split.cluster,
        split.object,
        backendField(backend, backend.naming[0]),
        `${backend.name} at ${percent(backend.share)}`,
        "no mirror as a backend of an exported Service",
      ),
    ),
    fixes: [
      shared &&
        fix(
          `Keep calls from ${asCode(shared.split.cluster.name)} in that cluster`,
          `Callers of ${asCode(shared.split.apex.name)} in ${asCode(shared.split.cluster.name)} stop using ${asCode(shared.backend.name)}.`,
          [setWeight(shared.split, [shared.backend], 0), { notes: [`You can still split both ways. ${lasting}`] }],
        ),
      inquiry(
        "Export a Service without a split",
        loop.map(({ split }) => describe(split.cluster, "Check what this split is for.", split.object)),
        [lasting],
      ),
    ].filter(present),
  };
}

export const gatewayLoop: ClusterRule = {
  scope: "cluster",
  code: "gateway-loop",
  title: "Splits form a loop",
  reads: { source: ["Service"] },
  alsoReads: {
    source: [...ROUTE_KINDS, "ConfigMap", "Pod"],
    target: [...ROUTE_KINDS, "ConfigMap", "Link", "Pod", "Service"],
  },
  check: ({ cluster, mirrors, fleet }) => {
    const inSplits = mirrors.filter(
      (mirror) => usesGatewayPath(mirror) && splitsInto(cluster, mirror.service).length > 0,
    );
    if (inSplits.length === 0) return [];
    const all: Mirrors = new Map(
      fleet.flatMap((paths) => paths.mirrors.filter(usesGatewayPath)).map((mirror) => [mirror.service, mirror]),
    );
    return inSplits.flatMap((mirror) => {
      const loop = loopFrom(mirror, all, isFollowed) ?? loopFrom(mirror, all, () => true);
      return loop ? [faultOf(mirror, loop)] : [];
    });
  },
};
