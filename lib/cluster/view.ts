import { concatenated, groupBy, indexBy, NONE, sortBy, type NonEmpty } from "../collections";
import { memoize, memoizeByItems, memoizeLoosely } from "../memo";
import { isCustom } from "../model/kinds";
import { apiGroupOf, type ClusterObject, type Kind, type ObjectOf, type ObjectRef } from "../model/objects";
import type { Access, ClusterSnapshot } from "../model/snapshot";

const BUILT_IN_NAMESPACES = ["default", "kube-system"];

/** An API server lists them so. */
function isInOrder(objects: ClusterObject[]): boolean {
  return objects.every(({ metadata }, index) => (objects[index - 1]?.metadata.name ?? "") < metadata.name);
}

/** The objects of one kind in one namespace. */
class NamespaceIndex {
  readonly all: ClusterObject[];
  private byName: Map<string, ClusterObject> | undefined;

  constructor(objects: ClusterObject[]) {
    this.all = isInOrder(objects) ? objects : sortBy(objects, (one) => `${one.metadata.name} ${apiGroupOf(one)}`);
  }

  get(name: string): ClusterObject | undefined {
    return (this.byName ??= indexBy(this.all, ({ metadata }) => metadata.name)).get(name);
  }
}

const namespaceIndexOf = memoizeByItems((objects: NonEmpty<ClusterObject>) => new NamespaceIndex(objects));

/** The objects of one kind. */
class KindIndex {
  readonly namespaces: Map<string, NamespaceIndex>;
  readonly lists: ClusterObject[][];
  private joined: ClusterObject[] | undefined;

  constructor(objects: ClusterObject[]) {
    const byNamespace = sortBy(
      groupBy(objects, ({ metadata }) => metadata.namespace),
      ([namespace]) => `${namespace}/`,
    );
    this.namespaces = new Map(byNamespace.map(([namespace, own]) => [namespace, namespaceIndexOf(own)]));
    this.lists = [...this.namespaces.values()].map(({ all }) => all);
  }

  get all(): ClusterObject[] {
    return (this.joined ??= concatenated(this.lists));
  }
}

const kindIndexOf = memoizeByItems((objects: NonEmpty<ClusterObject>) => new KindIndex(objects));

/**
 * One cluster's objects, indexed and in a fixed order. A list that it gives is the very same in the next snapshot unless
 * one of its objects has changed, so what is memoized on such a list outlasts changes elsewhere.
 */
export class ClusterView {
  /** Everything that looks at one snapshot shares its view, and so whatever is memoized on that. */
  static readonly of = memoizeLoosely((snapshot: ClusterSnapshot) => new ClusterView(snapshot));

  readonly name: string;
  readonly access: Access | undefined;
  readonly isStale: boolean;
  private readonly kinds: Map<Kind, KindIndex>;

  constructor(readonly snapshot: ClusterSnapshot) {
    this.name = snapshot.name;
    this.access = snapshot.access;
    this.isStale = Object.values(snapshot.reads).some(({ state }) => state === "stale");
    const byKind = groupBy(snapshot.objects, ({ kind }) => kind);
    this.kinds = new Map([...byKind].map(([kind, objects]) => [kind, kindIndexOf(objects)]));
  }

  all<K extends Kind>(kind: K): readonly ObjectOf<K>[] {
    return (this.kinds.get(kind)?.all ?? NONE) as ObjectOf<K>[];
  }

  /** `all`, as a list for each namespace. */
  byNamespace<K extends Kind>(kind: K): readonly (readonly ObjectOf<K>[])[] {
    return (this.kinds.get(kind)?.lists ?? NONE) as ObjectOf<K>[][];
  }

  inNamespace<K extends Kind>(kind: K, namespace: string): readonly ObjectOf<K>[] {
    return (this.kinds.get(kind)?.namespaces.get(namespace)?.all ?? NONE) as ObjectOf<K>[];
  }

  get<K extends Kind>(kind: K, namespace: string, name: string): ObjectOf<K> | undefined {
    return this.kinds.get(kind)?.namespaces.get(namespace)?.get(name) as ObjectOf<K> | undefined;
  }

  /** Whether another namespace has an object of its kind and name. */
  hasNamesake({ kind, metadata: { namespace, name } }: ClusterObject): boolean {
    return [...(this.kinds.get(kind)?.namespaces ?? [])].some(([own, index]) => own !== namespace && index.get(name));
  }

  hasRead(kind: Kind): boolean {
    const state = this.snapshot.reads[kind]?.state;
    // A CRD that a cluster does not know can hold nothing. Without the Link's, there is nothing to judge.
    if (state === "not-served") return isCustom(kind) && kind !== "Link";
    return state === "read" || state === "stale" || (kind === "Endpoints" && this.hasRead("EndpointSlice"));
  }

  /**
   * Whether an object that is not here really is absent. A dump may have been taken of some namespaces only, so
   * it speaks just for those in which it holds that kind. For Services, anything else of the namespace will do.
   */
  provesAbsence(kind: Kind, namespace: string): boolean {
    if (!this.hasRead(kind) || this.isRendered || this.isOutOfDate(kind)) return false;
    if (this.snapshot.source === "live" || this.inNamespace(kind, namespace).length > 0) return true;
    // `kubectl cluster-info dump` has the API server's Service too, and by default only these two namespaces.
    return (
      kind === "Service" &&
      this.get(kind, "default", "kubernetes") !== undefined &&
      this.all(kind).some(({ metadata }) => !BUILT_IN_NAMESPACES.includes(metadata.namespace)) &&
      (this.holdsAnythingOf(namespace) || this.lacksNamespace(namespace))
    );
  }

  /** As `provesAbsence`, for an object that could be in any namespace. */
  provesAbsenceAnywhere(kind: Kind): boolean {
    return this.snapshot.source === "live" && this.hasRead(kind) && !this.isOutOfDate(kind);
  }

  /** What old data lacks may have been made since. */
  private isOutOfDate(kind: Kind): boolean {
    return this.snapshot.reads[kind]?.state === "stale";
  }

  /** A dump may name only some Namespaces. A whole list has those that every cluster has. */
  lacksNamespace(name: string): boolean {
    const has = (one: string): boolean => this.get("Namespace", "", one) !== undefined;
    return (
      !this.isRendered &&
      // Stale data proves no absence: the namespace may have been made since.
      this.snapshot.reads.Namespace?.state === "read" &&
      !has(name) &&
      (this.snapshot.source === "live" || BUILT_IN_NAMESPACES.every(has))
    );
  }

  holdsAnythingOf(namespace: string): boolean {
    return (
      [...this.kinds.values()].some(({ namespaces }) => namespaces.has(namespace)) ||
      (this.snapshot.searched?.some((one) => one.namespace === namespace) ?? false)
    );
  }

  /** As `provesAbsence`, for the kinds of which only some objects are asked for or kept. */
  wasSearchedFor(kind: Kind, namespace: string, name = ""): boolean {
    const covers = (one: ObjectRef): boolean =>
      one.kind === kind && one.namespace === namespace && ["", name].includes(one.name);
    return !this.isRendered && !this.isOutOfDate(kind) && (this.snapshot.searched?.some(covers) ?? false);
  }

  get isRendered(): boolean {
    return this.snapshot.isRendered ?? false;
  }
}

/**
 * Makes a search through all objects of a kind. It looks again only at the namespaces in which one has changed, and
 * gives the very same list while none has.
 */
export function objectSearch<K extends Kind, T>(
  kind: K,
  find: (objects: readonly ObjectOf<K>[]) => readonly T[],
): (cluster: ClusterView) => readonly T[] {
  const inNamespace = memoize(find);
  const inAll = memoize((lists: readonly (readonly ObjectOf<K>[])[]) => concatenated(lists.map(inNamespace)));
  return (cluster) => inAll(cluster.byNamespace(kind));
}
