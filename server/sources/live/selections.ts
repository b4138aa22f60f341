// What a live cluster is asked for: some kinds always, and single objects for as long as others refer to them.
import { usualCredentialsName } from "@/lib/linkerd/link";
import { CILIUM_CONFIG_MAP } from "@/lib/model/foreign-keys";
import { groupsOf, WATCHED_KINDS } from "@/lib/model/kinds";
import { CONFIG_MAP, CREDENTIALS_TYPE, ROOTS_CONFIG_MAP } from "@/lib/model/linkerd-keys";
import type { ClusterObject, Kind } from "@/lib/model/objects";
import { referencesOf, usesRemoteDiscovery } from "@/lib/model/references";
import type { Selection } from "./object-feed";

const OF_CREDENTIALS_TYPE = `type=${CREDENTIALS_TYPE}`;

function search(kind: Kind, namespace: string | undefined, name: string): Selection {
  return { kind, namespace, fieldSelector: name ? `metadata.name=${name}` : OF_CREDENTIALS_TYPE, searchedName: name };
}

const ALWAYS_READ: Selection[] = [
  ...WATCHED_KINDS.flatMap((kind) => groupsOf(kind).map((group) => ({ kind, group }))),
  ...[CONFIG_MAP, ROOTS_CONFIG_MAP].map((name) => ({
    kind: "ConfigMap" as const,
    fieldSelector: `metadata.name=${name}`,
  })),
  search("ConfigMap", undefined, CILIUM_CONFIG_MAP),
];

function isMeshConfig({ kind, metadata }: ClusterObject): boolean {
  return kind === "ConfigMap" && metadata.name === CONFIG_MAP;
}

export class Selections {
  /** The few objects that call for others. */
  private readonly referrers = new Set<ClusterObject>();
  private remoteDiscoveryMirrors = 0;

  /** Returns whether `wanted` may have changed. */
  update(added: ClusterObject[], removed: ClusterObject[]): boolean {
    const hadRemoteDiscovery = this.remoteDiscoveryMirrors > 0;
    this.remoteDiscoveryMirrors +=
      added.filter(usesRemoteDiscovery).length - removed.filter(usesRemoteDiscovery).length;
    const gone = removed.filter((object) => this.referrers.delete(object));
    const come = added.filter(
      (object) => object.kind === "Link" || isMeshConfig(object) || referencesOf(object).length > 0,
    );
    for (const object of come) this.referrers.add(object);
    return gone.length + come.length > 0 || hadRemoteDiscovery !== this.remoteDiscoveryMirrors > 0;
  }

  get wanted(): Selection[] {
    const referrers = [...this.referrers];
    const links = referrers.filter((object) => object.kind === "Link");
    // Remote discovery has a copy of the credentials in the control plane's namespace.
    const controlPlanes = this.remoteDiscoveryMirrors > 0 ? referrers.filter(isMeshConfig) : [];
    return [
      ...ALWAYS_READ,
      // Only the Links' own credentials are asked for, in the Links' own namespaces.
      ...links.map(({ metadata: { namespace } }) => ({
        kind: "Secret" as const,
        namespace,
        fieldSelector: OF_CREDENTIALS_TYPE,
      })),
      ...referrers.flatMap(referencesOf).map(({ kind, namespace, name }) => search(kind, namespace, name)),
      ...controlPlanes.flatMap(({ metadata }) =>
        ["", ...links.map(usualCredentialsName)].map((name) => search("Secret", metadata.namespace, name)),
      ),
    ];
  }
}
