import { AsnConvert } from "@peculiar/asn1-schema";
import { Certificate } from "@peculiar/asn1-x509";
import { memoize, present } from "../collections";
import type { ClusterView } from "../cluster/view";
import type { ConfigMap } from "../model/objects";
import { certificateBlocks } from "../net/pem";
import { ROOTS_CONFIG_MAP, ROOTS_KEY } from "./keys";
import { meshOf } from "./mesh";

export interface Root {
  /** Hex. Roots are compared by key: unrelated installs all use the same subject. */
  publicKey: string;
}

export interface TrustBundle {
  configMap: ConfigMap;
  field: string;
  pem: string;
  roots: Root[];
}

function parseRoot(block: string): Root | undefined {
  try {
    const der = Uint8Array.from(atob(block.replace(/-----[A-Z ]+-----/g, "")), (byte) => byte.charCodeAt(0));
    const { subjectPublicKeyInfo } = AsnConvert.parse(der, Certificate).tbsCertificate;
    const key = [...new Uint8Array(subjectPublicKeyInfo.subjectPublicKey)];
    return {
      publicKey: key.map((byte) => byte.toString(16).padStart(2, "0")).join(""),
    };
  } catch {
    return undefined;
  }
}

function bundleIn(configMap: ConfigMap | undefined, field: string, pem = ""): TrustBundle | undefined {
  const roots = certificateBlocks(pem).map(parseRoot);
  // A bundle that is only partly understood could hide the very root that is shared.
  return configMap && roots.length > 0 && roots.every(present) ? { configMap, field, pem, roots } : undefined;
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
