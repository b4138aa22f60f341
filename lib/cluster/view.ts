import { groupBy, sortBy } from "../collections";
import { qualifiedName, type ClusterObject, type Kind, type ObjectOf } from "../model/objects";
import { POLICY_KINDS } from "../model/policy-objects";
import type { Access, ClusterSnapshot } from "../model/snapshot";

/** One cluster's objects, indexed and in a fixed order. */
export class ClusterView {
  readonly name: string;
  readonly access: Access | undefined;
  private readonly byKind: Map<Kind, ClusterObject[]>;
  private readonly byNamespace: Map<string, ClusterObject[]>;
  private readonly byName: Map<string, ClusterObject>;

  constructor(readonly snapshot: ClusterSnapshot) {
    this.name = snapshot.name;
    this.access = snapshot.access;
    const objects = sortBy(snapshot.objects, qualifiedName);
    this.byKind = groupBy(objects, (object) => object.kind);
    this.byNamespace = groupBy(objects, ({ kind, metadata }) => `${kind}/${metadata.namespace}`);
    this.byName = new Map(
      objects.map((object) => [`${object.kind}/${object.metadata.namespace}/${object.metadata.name}`, object]),
    );
  }

  all<K extends Kind>(kind: K): ObjectOf<K>[] {
    return (this.byKind.get(kind) ?? []) as ObjectOf<K>[];
  }

  inNamespace<K extends Kind>(kind: K, namespace: string): ObjectOf<K>[] {
    return (this.byNamespace.get(`${kind}/${namespace}`) ?? []) as ObjectOf<K>[];
  }

  get<K extends Kind>(kind: K, namespace: string, name: string): ObjectOf<K> | undefined {
    return this.byName.get(`${kind}/${namespace}/${name}`) as ObjectOf<K> | undefined;
  }

  hasRead(kind: Kind): boolean {
    const state = this.snapshot.reads[kind]?.state;
    // A policy kind that a cluster does not know can hold nothing.
    if (state === "not-served") return (POLICY_KINDS as Kind[]).includes(kind);
    return state === "read" || state === "stale" || (kind === "Endpoints" && this.hasRead("EndpointSlice"));
  }

  /**
   * Whether an object that is not here really is absent. A dump may have been taken of some namespaces only, so
   * it speaks just for those in which it holds that kind.
   */
  provesAbsence(kind: Kind, namespace: string): boolean {
    if (!this.hasRead(kind)) return false;
    return this.snapshot.source === "live" || this.inNamespace(kind, namespace).length > 0;
  }

  get isStale(): boolean {
    return Object.values(this.snapshot.reads).some(({ state }) => state === "stale");
  }
}
