import { unique } from "../collections";
import { shareRoots, shareRootsByHand } from "../fixes/roots";
import { keysOf, sharesRoot, trustBundleOf } from "../linkerd/roots";
import { targetLabel } from "../trace/far-end";
import { peersOf } from "../trace/mirrors";
import { usesGatewayPath } from "../trace/paths";
import { placesOf } from "./failed-probes";
import { evidence, intoGateway, onMirror, type LinkRule } from "./rule";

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
    if (!target || !ours || !theirs || sharesRoot(ours.roots, theirs.roots)) return [];
    const callers = [...path.controller.pods, ...path.mirrors.flatMap((mirror) => mirror.callers)];
    const peers = [...(path.gateway?.pods ?? []), ...path.mirrors.flatMap(peersOf)];
    const sides = [
      { cluster: source, bundle: ours, pods: unique(callers) },
      { cluster: target, bundle: theirs, pods: unique(peers) },
    ];
    const flatMirrors = path.mirrors.filter((mirror) => !usesGatewayPath(mirror));
    return [
      {
        subject: [source.name, target.name].sort().join("+"),
        effect: "breaks",
        places: [...intoGateway(path), ...flatMirrors.map((mirror) => onMirror(mirror, "pods"))],
        summary: `the clusters ${source.name} and ${target.name} share no trust root`,
        explanation:
          "Each side rejects the other's certificates, so TCP connects and every handshake fails. Roots with the same subject still differ by their keys.",
        evidence: sides.map(({ cluster, bundle }) =>
          evidence(cluster, bundle.configMap, bundle.field, keysOf(bundle.roots), "a root that both clusters have"),
        ),
        fixes: [shareRoots(sides)],
      },
    ];
  },
};
