// The target's Services that a Link selects, each with the mirror that it should have.
import { candidatesFor } from "../cluster/by-label";
import { isEmptySelector, linkSelects } from "../cluster/selectors";
import { indexBy, only, sortBy, unique } from "../collections";
import { federatedName, isMirror, mirrorNameOf } from "../linkerd/mirror";
import { memoize } from "../memo";
import { objectKey, type Link, type Service } from "../model/objects";
import type { Export, LinkPath, MirrorPath } from "./types";

export function modesSelecting({ spec }: Link, service: Service): Export["mode"][] {
  const { labels } = service.metadata;
  if (isMirror(service)) return [];
  const own = linkSelects(spec.remoteDiscoverySelector, labels)
    ? (["remote-discovery"] as const)
    : linkSelects(spec.selector, labels)
      ? (["gateway"] as const)
      : [];
  return linkSelects(spec.federatedServiceSelector, labels) ? [...own, "federated"] : [...own];
}

const selectionsAmong = memoize((services: readonly Service[]) =>
  memoize((link: Link): Omit<Export, "mirror">[] => {
    const { selector, remoteDiscoverySelector, federatedServiceSelector } = link.spec;
    const lists = [selector, remoteDiscoverySelector, federatedServiceSelector]
      .filter((one) => !isEmptySelector(one))
      .map((one) => candidatesFor(services, one?.matchLabels))
      .filter((list) => list.length > 0);
    return (only(lists) ?? sortBy(unique(lists.flat()), objectKey)).flatMap((service) =>
      modesSelecting(link, service).map((mode) => {
        const { name } = service.metadata;
        return {
          service,
          mode,
          mirrorName: mode === "federated" ? federatedName(name) : mirrorNameOf(link, name),
        };
      }),
    );
  }),
);

export function traceExports({ source, link, target, mirrors }: LinkPath): Export[] {
  if (!target) return [];
  const byExport = indexBy(mirrors, ({ exported }): Service | undefined => exported);
  let byService: Map<Service | undefined, MirrorPath> | undefined;
  const mirrorOf = (service: Service, name: string): MirrorPath | undefined => {
    // Nearly every mirror names its export, which saves thousands of look-ups.
    const likely = byExport.get(service);
    if (likely?.service.metadata.name === name) return likely;
    byService ??= indexBy(mirrors, (mirror): Service | undefined => mirror.service);
    return byService.get(source.get("Service", service.metadata.namespace, name));
  };
  return selectionsAmong(target.all("Service"))(link).map(({ service, mode, mirrorName }) => ({
    service,
    mode,
    mirrorName,
    mirror: mirrorOf(service, mirrorName),
  }));
}

export function lacksNamespace({ source }: LinkPath, namespace: string): boolean {
  return source.lacksNamespace(namespace) && source.inNamespace("Service", namespace).length === 0;
}

/** The exports whose mirror is known not to exist. */
export function unmirroredExports(path: LinkPath): Export[] {
  return path.exports.filter(
    ({ mirror, service }) =>
      !mirror &&
      (path.source.provesAbsence("Service", service.metadata.namespace) ||
        lacksNamespace(path, service.metadata.namespace)),
  );
}
