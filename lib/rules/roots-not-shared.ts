import { kubectlOn, inquiry, step } from "../fixes/steps";
import { trustBundleOf, type TrustBundle } from "../linkerd/roots";
import { targetLabel } from "../trace/far-end";
import { usesGatewayPath } from "../trace/paths";
import { placesOf } from "./failed-probes";
import { evidence, intoGateway, onMirror, type LinkRule } from "./rule";

const SHARE_A_BUNDLE =
  "Put both clusters' certificates in one file. Install it in each, with linkerd upgrade --identity-trust-anchors-file or the Helm value identityTrustAnchorsPEM. " +
  "Then restart the gateway, the Link's controller and the callers.";

function keysOf({ roots }: TrustBundle): string {
  return roots.map(({ publicKey }) => `key …${publicKey.slice(-16)}`).join(", ");
}

export const rootsNotShared: LinkRule = {
  scope: "link",
  code: "roots-not-shared",
  title: "No shared trust root",
  reads: { source: ["ConfigMap"], target: ["ConfigMap"] },
  explains: ["other-root", "tls-terminated"],
  measured: {
    cause: "roots",
    check: (path, breaks) => {
      const { source } = path;
      const ours = trustBundleOf(source);
      const steps = ours
        ? [
            step(source, "Print these roots, and compare them with the target's.", [
              kubectlOn(ours.configMap, ["get"], "-o", "yaml"),
            ]),
          ]
        : [];
      return [
        {
          subject: path.id,
          effect: "breaks",
          places: placesOf(path, breaks),
          summary: `the gateway of ${targetLabel(path)} has a certificate that ${source.name} does not trust`,
          explanation:
            "It has the right name, from another root. The target's roots were not read, so it may also be another mesh's gateway that answers.",
          evidence: [],
          fixes: [inquiry("Give both clusters a bundle with both roots", steps, [SHARE_A_BUNDLE])],
        },
      ];
    },
  },
  check: (path) => {
    const { source, target } = path;
    const ours = trustBundleOf(source);
    const theirs = target && trustBundleOf(target);
    if (!target || !ours || !theirs) return [];
    if (ours.roots.some(({ publicKey }) => theirs.roots.some((root) => root.publicKey === publicKey))) return [];
    const sides = [[source, ours] as const, [target, theirs] as const];
    const flatMirrors = path.mirrors.filter((mirror) => !usesGatewayPath(mirror));
    return [
      {
        subject: [source.name, target.name].sort().join("+"),
        effect: "breaks",
        places: [...intoGateway(path), ...flatMirrors.map((mirror) => onMirror(mirror, "pods"))],
        summary: `the clusters ${source.name} and ${target.name} share no trust root`,
        explanation:
          "Each side rejects the other's certificates, so TCP connects and every handshake fails. Roots with the same subject still differ by their keys.",
        evidence: sides.map(([cluster, bundle]) =>
          evidence(cluster, bundle.configMap, bundle.field, keysOf(bundle), "a root that both clusters have"),
        ),
        fixes: [
          inquiry(
            "Give both clusters a bundle with both roots",
            sides.map(([cluster, { configMap }]) =>
              step(cluster, `Print the roots of ${cluster.name}.`, [kubectlOn(configMap, ["get"], "-o", "yaml")]),
            ),
            [SHARE_A_BUNDLE],
          ),
        ],
      },
    ];
  },
};
