import { present, uniqueBy } from "../collections";
import type { ClusterView } from "../cluster/view";
import { CONTROL_PLANE_COMPONENT } from "../linkerd/keys";
import { meshOf, type Mesh } from "../linkerd/mesh";
import type { TrustBundle } from "../linkerd/roots";
import type { Pod } from "../model/objects";
import type { Fix } from "../report/schema";
import { reinject } from "./callers";
import { ownerOf } from "./ownership";
import { awaitRollout, fix, inquiry, kubectlOn, step, type Edit } from "./steps";

const TITLE = "Give both clusters a bundle with both roots";

export interface Side {
  cluster: ClusterView;
  bundle: TrustBundle;
  /** The pods that must trust the other side. */
  pods: Pod[];
}

export function shareRootsByHand(sides: Omit<Side, "pods">[]): Fix {
  return inquiry(
    TITLE,
    sides.map(({ cluster, bundle }) =>
      step(cluster, `Print the roots of ${cluster.name}.`, [kubectlOn(bundle.configMap, ["get"], "-o", "yaml")]),
    ),
    [
      "Put both clusters' certificates in one bundle, wherever each install takes its roots from: the Helm value identityTrustAnchorsPEM, or an outside CA's ConfigMap. " +
        "Then restart the control planes, the gateway, the Link's controller and the callers.",
    ],
  );
}

/** The install, if the linkerd CLI owns its roots. With an outside CA they are not among its values. */
function cliInstall({ cluster, bundle }: Side): Mesh | undefined {
  const mesh = meshOf(cluster);
  return mesh && !ownerOf(mesh.configMap) && mesh.trustAnchors === bundle.pem ? mesh : undefined;
}

function installBundle({ cluster, bundle, pods }: Side, mesh: Mesh, pem: string): Partial<Edit>[] {
  const upgradeTo = (text: string, roots: string): Edit["steps"] => [
    step(cluster, text, [
      ["linkerd", "-L", mesh.namespace, "upgrade", "--identity-trust-anchors-file", "/dev/stdin"],
      " <<'EOF' | ",
      ["kubectl", "apply", "-f", "-"],
      `\n${roots}EOF`,
    ]),
    ...cluster
      .inNamespace("Deployment", mesh.namespace)
      .filter(({ metadata }) => metadata.labels?.[CONTROL_PLANE_COMPONENT])
      .map((deployment) => awaitRollout(cluster, `Wait for ${deployment.metadata.name}.`, deployment)),
  ];
  const version = mesh.version ?? "of the installed version";
  return [
    {
      steps: upgradeTo(`Install both roots. Use CLI ${version}: any other version also upgrades Linkerd.`, pem),
      undo: upgradeTo(`Give ${cluster.name} its own roots again, then restart as above.`, bundle.pem),
    },
    reinject(cluster, pods, "so that its proxy gets both roots"),
  ];
}

export function shareRoots(sides: Side[]): Fix {
  const meshes = sides.map(cliInstall);
  if (!meshes.every(present)) return shareRootsByHand(sides);
  const roots = uniqueBy(
    sides.flatMap(({ bundle }) => bundle.roots),
    ({ publicKey }) => publicKey,
  );
  const pem = roots.map((root) => root.pem).join("");
  return fix(
    TITLE,
    "Each cluster then trusts every identity that the other issues, so be sure of both. Both control planes restart, and so do the pods named. Restart any caller elsewhere too.",
    sides.flatMap((side, index) => (meshes[index] ? installBundle(side, meshes[index], pem) : [])),
  );
}
