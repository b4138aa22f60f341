import { groupBy, unique } from "../collections";
import { memoize } from "../memo";
import type { LinkPath } from "../trace/types";
import { affectsPort, effectOnPort, findingId, Impact, type Mark } from "./impact";
import type { WeighedFault, WeighedPlace } from "./weigh";

function breaks({ places }: WeighedFault, link: LinkPath | undefined, lane: string): boolean {
  return places.some(
    (place) => place.link === link && place.lane === lane && place.effect === "breaks" && !place.mirror,
  );
}

/**
 * When Linkerd's probe stops passing, the controller takes the mirrors out of service. Where the reason is known,
 * that is no second cause: it is dropped if traffic is broken anyway, and otherwise becomes part of the reason.
 */
export function withSymptomsFolded(faults: WeighedFault[]): WeighedFault[] {
  const folded = new Map(faults.map((fault) => [fault, fault]));
  for (const symptom of faults.filter(({ rule }) => rule.followsProbeLane)) {
    const link = symptom.places[0]?.link;
    const causes = faults.filter((fault) => breaks(fault, link, "probe"));
    const [cause] = causes;
    if (!cause) continue;
    folded.delete(symptom);
    const isTrafficDown = link?.routes.traffic.every((route) =>
      causes.some(({ places }) => places.some((place) => place.route === route && place.effect === "breaks")),
    );
    if (isTrafficDown) continue;
    folded.set(cause, {
      ...cause,
      places: [...cause.places, ...symptom.places.map((place) => ({ ...place, title: symptom.rule.title }))],
      evidence: [...cause.evidence, ...symptom.evidence],
      explanation: `${cause.explanation} Linkerd's probe fails, so the controller has marked the mirrors' endpoints as not ready.`,
    });
  }
  return [...folded.values()];
}

const MOST_FOLLOWERS_SHOWN = 3;

function withFollowers(cause: WeighedFault, followers: WeighedFault[]): WeighedFault {
  const shown = followers.slice(0, MOST_FOLLOWERS_SHOWN);
  // The places stay the cause's own: an error must not affect a mirror that still answers.
  return {
    ...cause,
    explanation: [cause.explanation, ...shown.map(({ summary }) => summary)].join(" "),
    evidence: [...cause.evidence, ...shown.flatMap(({ evidence }) => evidence)],
    // Skip "go and look" fixes: the cause is already known.
    fixes: [
      ...cause.fixes,
      ...shown.flatMap(({ fixes }) => fixes.filter(({ steps }) => steps.some(({ change }) => change))),
    ],
  };
}

/** A fault that only passes on the failure of some mirrors is reported as part of the fault that broke them, and adds its fixes. */
export function withFollowersFolded(faults: WeighedFault[]): WeighedFault[] {
  if (!faults.some(({ follows }) => follows)) return faults;
  const impact = new Impact(faults.filter(({ follows, rule }) => !follows && !rule.isLastResort));
  const isDown = ({ place }: Mark): boolean => place.lane === "traffic" && impact.harmOf(place) === "down";
  const pairs = faults.flatMap((follower) => {
    // Of stacked faults, it is the loss of the pods that empties a mirror.
    const ids = (follower.follows ?? []).map((mirror) => {
      const marks = impact.onMirror(mirror).filter(isDown);
      return (marks.find(({ place }) => place.into === "pods") ?? marks[0])?.id;
    });
    return ids.includes(undefined) ? [] : unique(ids).map((id) => ({ id, follower }));
  });
  const folded = new Set(pairs.map(({ follower }) => follower));
  const byCause = groupBy(pairs, ({ id }) => id);
  return faults
    .filter((fault) => !folded.has(fault))
    .map((fault) => {
      const followers = byCause.get(findingId(fault))?.map(({ follower }) => follower);
      return followers ? withFollowers(fault, followers) : fault;
    });
}

export function withoutNeedlessLastResorts(faults: WeighedFault[]): WeighedFault[] {
  const impact = new Impact(faults.filter(({ rule }) => !rule.isLastResort));
  const onExports = memoize((link: LinkPath) => impact.onExports(link));
  const isBreak = ({ place }: Mark): boolean => place.effect === "breaks";
  const isAccountedFor = ({ mirror, link, exported, confirmedBy }: WeighedPlace): boolean => {
    if (link && exported) return onExports(link).has(exported) || impact.onLane(link, "api").some(isBreak);
    const port = confirmedBy?.target.type === "request" ? confirmedBy.target.port : undefined;
    // One failed request is no news on a path that loses some connections.
    const explains = ({ place }: Mark): boolean =>
      (affectsPort(place, port) && effectOnPort(place, port) === "breaks") || place.confirmedBy?.flapping !== undefined;
    return !!mirror && impact.onMirror(mirror).some((mark) => mark.place.lane === "traffic" && explains(mark));
  };
  return faults.filter(
    ({ rule, places, failures }) => !rule.isLastResort || !!failures?.length || !places.every(isAccountedFor),
  );
}
