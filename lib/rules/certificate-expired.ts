import {
  asCode,
  certificatesInUse,
  controlPlaneNamespace,
  duration,
  evidence,
  EXPIRY_WARNING_MS,
  inquiry,
  isFromChart,
  isIssuerRenewed,
  measuredEvidence,
  onHandshakes,
  placesOf,
  present,
  renewalDueAt,
  step,
  targetLabel,
  type CertificateInUse,
  type ClusterView,
  type Fault,
  type Fix,
  type LinkPath,
  type LinkRule,
  type Measurements,
  utcTime,
} from "./kit";

function rotation(cluster: ClusterView, what: CertificateInUse["what"] | undefined): Fix {
  const linkerd = ["linkerd", "-L", controlPlaneNamespace(cluster)] as const;
  const issuer = isIssuerRenewed(cluster)
    ? "Find out why the issuer is not renewed. Check the cert-manager Certificate for `linkerd-identity-issuer`."
    : `Sign a new issuer with the root's key. Then ${isFromChart(cluster) ? "put the issuer in the Helm values `identity.issuer.tls.crtPEM` and `keyPEM`" : "apply `linkerd upgrade --identity-issuer-certificate-file FILE --identity-issuer-key-file FILE`"}.`;
  const root = `Rotate the root in every linked cluster. Add a new root to the bundle with ${isFromChart(cluster) ? "the Helm value `identityTrustAnchorsPEM`" : "`--identity-trust-anchors-file`"}. Restart all meshed pods. Sign each issuer with the new root. Only then remove the previous root.`;
  return inquiry(
    what ? `Rotate the ${what}` : "Find and rotate the expired certificate",
    [
      step(cluster, "`linkerd check` shows whether the root, the issuer or a proxy has expired.", [
        [...linkerd, "check", "--proxy"],
      ]),
    ],
    [...(what === "root" ? [root] : [issuer]), "Then restart the gateway and the callers."],
  );
}

function faultOf(path: LinkPath, dated: CertificateInUse, now: number): Fault | undefined {
  const { what, id, notAfter, cluster, holder, field } = dated;
  if (now < (renewalDueAt(dated) ?? notAfter - EXPIRY_WARNING_MS)) return undefined;
  const left = notAfter - now;
  const name = `${what === "root" ? "trust root" : "issuer certificate"}${dated.commonName ? ` ${asCode(dated.commonName)}` : ""} of ${asCode(cluster.name)}`;
  // Our handshake has no certificate of its own, so it says nothing of the calling cluster's issuer.
  const places = onHandshakes(path).map((place) =>
    what === "issuer" && cluster === path.source ? { ...place, route: undefined } : place,
  );
  return {
    subject: `${what}/${id}`,
    effect: left > 0 ? "risk" : "breaks",
    places,
    title: left > 0 ? "Certificate expires soon" : undefined,
    summary: left > 0 ? `The ${name} expires in ${duration(left)}.` : `The ${name} expired ${duration(-left)} ago.`,
    explanation: `${left > 0 ? "After" : "Since"} ${utcTime(notAfter)}, no proxy can get a valid certificate from this ${what}. Every call between the clusters ${left > 0 ? "will then fail" : "fails"}.`,
    evidence: [
      (dated.isMeasured ? measuredEvidence : evidence)(
        cluster,
        holder,
        field,
        `valid until ${utcTime(notAfter)}`,
        "a later date",
      ),
    ],
    fixes: [rotation(cluster, what)],
  };
}

function byDates(path: LinkPath, measurements: Measurements): Fault[] {
  return certificatesInUse(path, measurements)
    .map((dated) => faultOf(path, dated, measurements.now))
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
        summary: `The gateway of ${asCode(targetLabel(path))} has a certificate, issuer or root that is expired or not yet valid.`,
        explanation:
          "Callers reject the handshake. A proxy renews its own certificate daily, unless the issuer has expired or the identity service is down.",
        evidence: [],
        fixes: [rotation(path.target ?? path.source, undefined)],
      },
    ],
  },
};
