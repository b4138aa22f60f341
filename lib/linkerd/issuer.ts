import { memoize } from "../memo";
import type { ClusterView } from "../cluster/view";
import type { ConfigMap, Secret } from "../model/objects";
import { parseCertificate, type CertificateFacts } from "./certificates";
import { ISSUER_SECRET } from "../model/linkerd-keys";
import { controlPlaneNamespace, meshOf } from "./mesh";

const OUTSIDE_SCHEME = "kubernetes.io/tls";

export interface Issuer {
  certificate: CertificateFacts;
  /** The Secret is what the identity service signs with. The install values hold a copy, which can be older. */
  holder: Secret | ConfigMap;
  field: string;
}

/** Whether something outside Linkerd, such as cert-manager, keeps the issuer. Undefined when nothing read tells. */
export function isIssuerRenewed(cluster: ClusterView): boolean | undefined {
  const mesh = meshOf(cluster);
  if (cluster.get("Secret", controlPlaneNamespace(cluster), ISSUER_SECRET)?.type === OUTSIDE_SCHEME) return true;
  return mesh?.issuerScheme === undefined ? undefined : mesh.issuerScheme === OUTSIDE_SCHEME;
}

export const issuerOf = memoize((cluster: ClusterView): Issuer | undefined => {
  const mesh = meshOf(cluster);
  const secret = cluster.get("Secret", controlPlaneNamespace(cluster), ISSUER_SECRET);
  const signing = parseCertificate(secret?.certificate ?? "");
  if (secret && signing) return { certificate: signing, holder: secret, field: "certificate" };
  const copy = isIssuerRenewed(cluster) ? undefined : parseCertificate(mesh?.issuer ?? "");
  return mesh && copy && { certificate: copy, holder: mesh.configMap, field: "data.values.identity.issuer.tls.crtPEM" };
});
