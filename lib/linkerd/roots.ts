import { present, unique } from "../collections";
import { memoize, memoizeByText } from "../memo";
import type { ClusterView } from "../cluster/view";
import type { ConfigMap, Pod } from "../model/objects";
import { certificateBlocks } from "../net/pem";
import { parseCertificate, type CertificateFacts } from "./certificates";
import { ROOTS_CONFIG_MAP, ROOTS_KEY, TRUST_ANCHORS_ENV } from "../model/linkerd-keys";
import { meshOf } from "./mesh";
import { isMeshed, proxyEnv } from "./proxy";

export type Root = CertificateFacts;

export interface TrustBundle {
  /** A pod stands in where the ConfigMaps were not read. */
  holder: ConfigMap | Pod;
  field: string;
  pem: string;
  roots: Root[];
}

/** Nearly all pods have the same bundle. */
const rootsIn = memoizeByText(100, (pem): Root[] | undefined => {
  const roots = certificateBlocks(pem).map(parseCertificate);
  // A bundle that is only partly understood could hide the very root that is shared.
  return roots.length > 0 && roots.every(present) ? roots : undefined;
});

function bundleIn(holder: ConfigMap | Pod | undefined, field: string, pem = ""): TrustBundle | undefined {
  const roots = rootsIn(pem);
  return holder && roots && { holder, field, pem, roots };
}

export function sharesRoot(ours: Root[], theirs: Root[]): boolean {
  return ours.some(({ publicKey }) => theirs.some((root) => root.publicKey === publicKey));
}

/** The roots that a pod's proxy was injected with. */
export function rootsOfPod(pod: Pod): Root[] | undefined {
  return rootsIn(proxyEnv(pod, TRUST_ANCHORS_ENV) ?? "");
}

/** The roots that a cluster's proxies trust. Install values can lack them with an outside CA, so they come second. */
export const trustBundleOf = memoize((cluster: ClusterView): TrustBundle | undefined => {
  const mesh = meshOf(cluster);
  const published = cluster
    .all("ConfigMap")
    .find(({ metadata }) => metadata.name === ROOTS_CONFIG_MAP && (!mesh || metadata.namespace === mesh.namespace));
  return published
    ? bundleIn(published, `data["${ROOTS_KEY}"]`, published.data[ROOTS_KEY])
    : bundleIn(mesh?.configMap, "data.values.identityTrustAnchorsPEM", mesh?.trustAnchors);
});

/** Every root that some of these proxies trust. Undefined unless each shows its own. */
export function bundleOfProxies(pods: readonly Pod[]): TrustBundle | undefined {
  const meshed = pods.filter(isMeshed);
  const bundles = unique(meshed.map((pod) => proxyEnv(pod, TRUST_ANCHORS_ENV)));
  if (!bundles.every((pem) => pem && rootsIn(pem))) return undefined;
  const pem = unique(bundles.flatMap((one) => certificateBlocks(one ?? ""))).join("");
  return bundleIn(meshed[0], `linkerd-proxy ${TRUST_ANCHORS_ENV}`, pem);
}

/** The roots of one bundle that another lacks. */
export function rootsMissingFrom(other: TrustBundle, { roots }: TrustBundle): Root[] {
  return roots.filter((root) => !sharesRoot([root], other.roots));
}
