import {
  evidence,
  keysOf,
  onHandshakes,
  peersOf,
  placesOf,
  shareRoots,
  shareRootsByHand,
  sharesRoot,
  targetLabel,
  trustBundleOf,
  unique,
  type Fault,
  type LinkPath,
  type LinkRule,
  type Side,
} from "./kit";

/** Our handshake shows that the source trusts the gateway, and nothing shows the reverse. */
function trustedOneWay(path: LinkPath, ours: Omit<Side, "pods">, theirs: Omit<Side, "pods">): Fault[] {
  const missing = ours.bundle.roots.filter((root) => !sharesRoot([root], theirs.bundle.roots));
  if (missing.length === 0) return [];
  const [source, target] = [ours.cluster.name, theirs.cluster.name];
  const { configMap, field, roots } = theirs.bundle;
  return [
    {
      subject: `${source}>${target}`,
      effect: "risk",
      places: onHandshakes(path),
      summary: `the trust bundle of ${target} lacks a root that ${source} has`,
      explanation: `If the issuer of ${source} is under that root, ${target} rejects every caller, although our handshake passes. If not, this is harmless.`,
      evidence: [evidence(theirs.cluster, configMap, field, keysOf(roots), `also ${keysOf(missing)}`)],
      fixes: [shareRootsByHand([ours, theirs])],
    },
  ];
}

export const rootsNotShared: LinkRule = {
  scope: "link",
  code: "roots-not-shared",
  title: "No shared trust root",
  reads: { source: ["ConfigMap"], target: ["ConfigMap"] },
  explains: ["other-root", "tls-terminated"],
  yieldsToHandshake: true,
  measured: {
    cause: "roots",
    check: (path, breaks) => {
      const { source } = path;
      const bundle = trustBundleOf(source);
      return [
        {
          subject: path.id,
          effect: "breaks",
          places: placesOf(path, breaks),
          summary: `the gateway of ${targetLabel(path)} has a certificate that ${source.name} does not trust`,
          explanation:
            "It has the right name, from another root. The target's roots were not read, so it may also be another mesh's gateway that answers.",
          evidence: [],
          fixes: [shareRootsByHand(bundle ? [{ cluster: source, bundle }] : [])],
        },
      ];
    },
  },
  check: (path) => {
    const { source, target } = path;
    const ours = trustBundleOf(source);
    const theirs = target && trustBundleOf(target);
    if (!target || !ours || !theirs) return [];
    if (sharesRoot(ours.roots, theirs.roots))
      return trustedOneWay(path, { cluster: source, bundle: ours }, { cluster: target, bundle: theirs });
    const callers = [...path.controller.pods, ...unique(path.mirrors.map((mirror) => mirror.callers)).flat()];
    const peers = [...(path.gateway?.pods ?? []), ...path.mirrors.flatMap(peersOf)];
    const sides: [Side, Side] = [
      { cluster: source, bundle: ours, pods: unique(callers) },
      { cluster: target, bundle: theirs, pods: unique(peers) },
    ];
    return [
      {
        subject: [source.name, target.name].sort().join("+"),
        effect: "breaks",
        places: onHandshakes(path),
        summary: `the clusters ${source.name} and ${target.name} share no trust root`,
        explanation:
          "Each side rejects the other's certificates, so TCP connects and every handshake fails. Roots with the same subject still differ by their keys.",
        evidence: sides.map(({ cluster, bundle }) =>
          evidence(cluster, bundle.configMap, bundle.field, keysOf(bundle.roots), "a root that both clusters have"),
        ),
        fixes: [shareRoots(...sides)],
      },
    ];
  },
};
