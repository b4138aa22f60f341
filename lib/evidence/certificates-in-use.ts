// Which root and issuer a Link's two clusters depend on, and until when.
import { isReady } from "../cluster/pods";
import { objectSearch, type ClusterView } from "../cluster/view";
import { only, present, unique } from "../collections";
import { isIssuerRenewed, issuerOf } from "../linkerd/issuer";
import { isMeshed } from "../linkerd/proxy";
import { trustBundleOf, type Root } from "../linkerd/roots";
import type { Subject } from "../model/objects";
import type { ProbeResult } from "../model/probe";
import type { LinkPath } from "../trace/types";
import type { Measurements } from "./measurements";

const DAY_MS = 86_400_000;
export const EXPIRY_WARNING_MS = 60 * DAY_MS;
/** cert-manager renews with a third of a lifetime left, so by a sixth it is late. */
const LATE_RENEWAL = 1 / 6;

export interface CertificateInUse {
  what: "root" | "issuer";
  /** Tells it from others, so that a root which two clusters share is one finding. */
  id: string;
  notBefore: number;
  notAfter: number;
  cluster: ClusterView;
  holder: Subject;
  field: string;
  /** It was seen in a handshake, and is in no object. */
  isMeasured?: boolean;
  /** Not known for one that was only seen in a handshake. */
  commonName?: string;
}

/** A root that no issuer is under can lapse unnoticed. Where that is not known, the one that lasts longest is judged. */
function rootInUse(cluster: ClusterView, proofs: ProbeResult[]): CertificateInUse | undefined {
  const bundle = trustBundleOf(cluster);
  const signer = issuerOf(cluster)?.certificate.signerKeyId;
  const vouching = only(unique(proofs.map(({ root }) => root)));
  const isUsed = ({ keyId, publicKey }: Root): boolean =>
    vouching ? publicKey.endsWith(vouching) : signer !== undefined && keyId === signer;
  const used = bundle?.roots.filter(isUsed) ?? [];
  const root = (used.length > 0 ? used : (bundle?.roots ?? [])).toSorted((a, b) => b.notAfter - a.notAfter)[0];
  return (
    bundle &&
    root && {
      ...root,
      what: "root",
      id: root.publicKey.slice(-16),
      cluster,
      holder: bundle.holder,
      field: bundle.field,
    }
  );
}

/** When the newest pod with a ready proxy was made, for each namespace. */
const latestStarts = objectSearch("Pod", (pods) => {
  const times = pods
    .filter((pod) => isMeshed(pod) && isReady(pod))
    .map(({ metadata }) => Date.parse(metadata.creationTimestamp ?? ""));
  return [times.reduce((latest, time) => (time > latest ? time : latest), -Infinity)];
});

/** A proxy is ready only once the issuer has signed for it. */
function hasSignedSince(cluster: ClusterView, time: number): boolean {
  return latestStarts(cluster).some((start) => start > time);
}

function issuerInUse(path: LinkPath, cluster: ClusterView, proofs: ProbeResult[]): CertificateInUse | undefined {
  const seen = proofs.map(({ issuer }) => issuer).find(present);
  const common = { what: "issuer" as const, id: cluster.name, cluster };
  if (seen && path.gateway) {
    const dates = { notBefore: Date.parse(seen.notBefore), notAfter: Date.parse(seen.notAfter) };
    const isNewest = dates.notBefore >= (issuerOf(cluster)?.certificate.notBefore ?? 0);
    // A gateway keeps its chain for up to a day after a renewal, so only an issuer that lasts much longer is judged by it.
    const isTelling = isIssuerRenewed(cluster) === false || (dates.notAfter - dates.notBefore) * LATE_RENEWAL > DAY_MS;
    if (isTelling && isNewest)
      return {
        ...common,
        ...dates,
        holder: path.gateway.service,
        field: "the issuer in the gateway's certificate chain",
        isMeasured: true,
      };
  }
  const issuer = issuerOf(cluster);
  if (!issuer || (issuer.holder.kind === "ConfigMap" && hasSignedSince(cluster, issuer.certificate.notAfter)))
    return undefined;
  return { ...issuer.certificate, ...common, holder: issuer.holder, field: issuer.field };
}

export function certificatesInUse(path: LinkPath, measurements: Measurements): CertificateInUse[] {
  const { source, target } = path;
  const proofs = measurements.proofs(path, "traffic") ?? [];
  const ends: [ClusterView | undefined, ProbeResult[]][] = [
    [source, []],
    [target, proofs],
  ];
  return ends
    .flatMap(([cluster, seen]) => (cluster ? [rootInUse(cluster, seen), issuerInUse(path, cluster, seen)] : []))
    .filter(present);
}

/** For an issuer that something renews: the time by which that should have happened. */
export function renewalDueAt({ what, cluster, notBefore, notAfter }: CertificateInUse): number | undefined {
  const lifetime = notAfter - notBefore;
  const isRenewed = what === "issuer" && (isIssuerRenewed(cluster) ?? lifetime < EXPIRY_WARNING_MS);
  return isRenewed ? notAfter - Math.min(EXPIRY_WARNING_MS, lifetime * LATE_RENEWAL) : undefined;
}
