// Turns faults into what they do to each Link and mirror.
import { groupBy, unique } from "../collections";
import type { Service } from "../model/objects";
import { usesGatewayPath } from "../trace/paths";
import type { LinkPath, MirrorPath, Route } from "../trace/types";
import type { Lane } from "../model/report";
import type { WeighedFault, WeighedPlace } from "./weigh";
import { type Effect } from "../rules/shared/rule";

export type Harm = "down" | "partial" | "none";

export interface Mark {
  id: string;
  place: WeighedPlace;
  fault: WeighedFault;
}

export function findingId({ rule, subject }: Pick<WeighedFault, "rule" | "subject">): string {
  return `${rule.code}:${subject}`;
}

/** With no port, the place as a whole is meant. */
export function affectsPort({ ports }: WeighedPlace, port: number | undefined): boolean {
  return port === undefined || !ports || ports.has(port);
}

/** A fault that degrades a mirror can break one of its ports outright. */
export function effectOnPort({ effect, ports }: WeighedPlace, port: number | undefined): Effect {
  return (effect === "degrades" && port !== undefined ? ports?.get(port) : undefined) ?? effect;
}

export function worstHarm(harms: Harm[]): Harm {
  return harms.includes("down") ? "down" : harms.includes("partial") ? "partial" : "none";
}

export class Impact {
  private readonly brokenRoutes: Set<Route | undefined>;
  private readonly byLink: Map<LinkPath | undefined, Mark[]>;
  private readonly byMirror: Map<MirrorPath | undefined, Mark[]>;
  private readonly shared: Map<LinkPath | undefined, Mark[]>;

  constructor(faults: WeighedFault[]) {
    const marks = faults.flatMap((fault) => fault.places.map((place) => ({ id: findingId(fault), place, fault })));
    this.brokenRoutes = new Set(marks.filter(({ place }) => place.effect === "breaks").map(({ place }) => place.route));
    this.byLink = groupBy(marks, ({ place }) => place.link);
    this.byMirror = groupBy(marks, ({ place }) => place.mirror);
    this.shared = groupBy(
      marks.filter(({ place }) => !place.mirror && !place.offPath),
      ({ place }) => place.link,
    );
  }

  /** A broken route takes its lane down only if the Link's other addresses are broken too, and so with members. */
  harmOf(place: WeighedPlace, port?: number): Harm {
    const { link, route, lane, mirror } = place;
    const effect = effectOnPort(place, port);
    if (effect !== "breaks") return effect === "degrades" ? "partial" : "none";
    if (mirror?.memberOf)
      return mirror.memberOf.federated.members.every((one) => this.isBroken(one, port)) ? "down" : "partial";
    return !route || link?.routes[lane].every((one) => this.brokenRoutes.has(one)) ? "down" : "partial";
  }

  /** The marks on a Link's lanes themselves, which affect every mirror that uses them. */
  onAllMirrors(link: LinkPath): Mark[] {
    return this.shared.get(link) ?? [];
  }

  /** Whether a mark affects this mirror in particular. */
  singlesOut(mirror: MirrorPath): boolean {
    return this.byMirror.has(mirror);
  }

  onLane(link: LinkPath, lane: Lane): Mark[] {
    return this.onAllMirrors(link).filter(({ place }) => place.lane === lane);
  }

  onMirror(mirror: MirrorPath): Mark[] {
    const shared = mirror.link ? this.onAllMirrors(mirror.link) : [];
    return [
      ...(this.byMirror.get(mirror) ?? []),
      ...shared.filter(({ place }) => place.lane === "api" || usesGatewayPath(mirror)),
      ...mirror.members.flatMap((member) => this.onMirror(member)),
    ];
  }

  /** The marks on a Link's exports that have no mirror. */
  onExports(link: LinkPath): Map<Service | undefined, Mark[]> {
    return groupBy(
      (this.byLink.get(link) ?? []).filter(({ place }) => place.exported),
      ({ place }) => place.exported,
    );
  }

  findingsOf(link: LinkPath): string[] {
    return unique((this.byLink.get(link) ?? []).map(({ id }) => id));
  }

  /** Of a Link's addresses, the one to draw: a broken one, else one with any finding, else one not understood. */
  routeToDraw(link: LinkPath, lane: Lane): Route | undefined {
    const routes = link.routes[lane];
    const marked = this.onLane(link, lane).map(({ place }) => place.route);
    return (
      routes.find((route) => this.brokenRoutes.has(route)) ??
      routes.find((route) => marked.includes(route)) ??
      routes.find(({ hops }) => hops.some(({ resolved }) => !resolved)) ??
      routes[0]
    );
  }

  private isBroken(member: MirrorPath, port: number | undefined): boolean {
    const breaks = ({ place }: Mark): boolean => affectsPort(place, port) && effectOnPort(place, port) === "breaks";
    return this.byMirror.get(member)?.some(breaks) ?? false;
  }
}
