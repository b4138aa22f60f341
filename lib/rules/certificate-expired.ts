import {
  controlPlaneNamespace,
  duration,
  evidence,
  inquiry,
  isFromChart,
  isIssuerRenewed,
  isMeshed,
  isReady,
  issuerOf,
  objectSearch,
  onHandshakes,
  only,
  placesOf,
  present,
  step,
  targetLabel,
  trustBundleOf,
  unique,
  type ClusterView,
  type Fault,
  type Fix,
  type LinkPath,
  type LinkRule,
  type Measurements,
  type ProbeResult,
  type Root,
  type Subject,
} from "./kit";

const DAY_MS = 86_400_000;
const WARNING_MS = 60 * DAY_MS;
/** cert-manager renews with a third of a lifetime left, so by a sixth it is late. */
const LATE_RENEWAL = 1 / 6;

interface Dated {
  what: "root" | "issuer";
  /** Tells it from others, so that a root which two clusters share is one finding. */
  id: string;
  notBefore: number;
  notAfter: number;
  cluster: ClusterView;
  holder: Subject;
  field: string;
}

function rotation(cluster: ClusterView, what: Dated["what"] | undefined): Fix {
  const linkerd = ["linkerd", "-L", controlPlaneNamespace(cluster)] as const;
  const issuer = isIssuerRenewed(cluster)
    ? "Find out why the issuer is not renewed: see the cert-manager Certificate for linkerd-identity-issuer."
    : `Sign a new issuer with the root's key, and ${isFromChart(cluster) ? "put it in the Helm values identity.issuer.tls.crtPEM and keyPEM" : "apply linkerd upgrade --identity-issuer-certificate-file FILE --identity-issuer-key-file FILE"}.`;
  const root = `Rotate the root in every linked cluster: add a new one to the bundle with ${isFromChart(cluster) ? "the Helm value identityTrustAnchorsPEM" : "--identity-trust-anchors-file"}, restart all meshed pods, move each issuer under it, and only then drop the old one.`;
  return inquiry(
    what ? `Rotate the ${what}` : "Find and rotate what has expired",
    [step(cluster, "Linkerd's own check names the root, issuer or proxy.", [[...linkerd, "check", "--proxy"]])],
    [...(what === "root" ? [root] : [issuer]), "Then restart the gateway and the callers."],
  );
}

/** A root that no issuer is under can lapse unnoticed. Where that is not known, the one that lasts longest is judged. */
function rootInUse(cluster: ClusterView, proofs: ProbeResult[]): Dated | undefined {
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

function issuerInUse(path: LinkPath, cluster: ClusterView, proofs: ProbeResult[]): Dated | undefined {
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
      };
  }
  const issuer = issuerOf(cluster);
  if (!issuer || (issuer.holder.kind === "ConfigMap" && hasSignedSince(cluster, issuer.certificate.notAfter)))
    return undefined;
  return { ...issuer.certificate, ...common, holder: issuer.holder, field: issuer.field };
}

function faultOf(path: LinkPath, dated: Dated, now: number): Fault | undefined {
  const { what, id, notBefore, notAfter, cluster, holder, field } = dated;
  const lifetime = notAfter - notBefore;
  const isRenewed = what === "issuer" && (isIssuerRenewed(cluster) ?? lifetime < WARNING_MS);
  const left = notAfter - now;
  if (left > (isRenewed ? Math.min(WARNING_MS, lifetime * LATE_RENEWAL) : WARNING_MS)) return undefined;
  const name = `${what === "root" ? "trust root" : "issuer certificate"} of ${cluster.name}`;
  // Our handshake has no certificate of its own, so it says nothing of the calling cluster's issuer.
  const places = onHandshakes(path).map((place) =>
    what === "issuer" && cluster === path.source ? { ...place, route: undefined } : place,
  );
  return {
    subject: `${what}/${id}`,
    effect: left > 0 ? "risk" : "breaks",
    places,
    title: left > 0 ? "Certificate expires soon" : undefined,
    summary: left > 0 ? `the ${name} expires in ${duration(left)}` : `the ${name} expired ${duration(-left)} ago`,
    explanation: `${left > 0 ? "From then on" : "Now"} no proxy under it gets a valid certificate, and every call between the clusters fails.`,
    evidence: [evidence(cluster, holder, field, `valid until ${new Date(notAfter).toISOString()}`, "a later date")],
    fixes: [rotation(cluster, what)],
  };
}

function byDates(path: LinkPath, measurements: Measurements): Fault[] {
  const { source, target } = path;
  const proofs = measurements.proofs(path, "traffic") ?? [];
  const ends: [ClusterView | undefined, ProbeResult[]][] = [
    [source, []],
    [target, proofs],
  ];
  return ends
    .flatMap(([cluster, seen]) => (cluster ? [rootInUse(cluster, seen), issuerInUse(path, cluster, seen)] : []))
    .map((dated) => dated && faultOf(path, dated, measurements.now))
    .filter(present);
}

export const certificateExpired: LinkRule = {
  scope: "link",
  code: "certificate-expired",
  title: "Certificate has expired",
  reads: { source: [] },
  alsoReads: { source: ["ConfigMap", "Pod"], target: ["ConfigMap", "Endpoints", "Node", "Pod"] },
  explains: ["expired"],
  yieldsToHandshake: true,
  check: byDates,
  measured: {
    cause: "expired",
    check: (path, breaks) => [
      {
        subject: path.id,
        effect: "breaks",
        places: placesOf(path, breaks),
        summary: `the gateway of ${targetLabel(path)} has a certificate, issuer or root that is out of date`,
        explanation:
          "Callers reject the handshake. A proxy renews its own certificate daily, unless its issuer has expired or the identity service is down.",
        evidence: [],
        fixes: [rotation(path.target ?? path.source, undefined)],
      },
    ],
  },
};
