import type { ClusterView } from "../cluster/view";
import { CONTROL_PLANE_COMPONENT, ROOTS_CONFIG_MAP, ROOTS_KEY } from "../model/linkerd-keys";
import { meshOf, type Mesh } from "../linkerd/mesh";
import type { TrustBundle } from "../linkerd/roots";
import type { Pod } from "../model/objects";
import type { Fix } from "../model/report";
import { reinject } from "./callers";
import { awaitControlPlane } from "./control-plane";
import { ownerOf } from "./ownership";
import { fix, inquiry, kubectlOn, step, type Edit, type Stage } from "./steps";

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

/** One quoted word with line breaks in it. A PEM block holds no quote, so nothing in it can end the word. */
function pemWord({ roots }: TrustBundle): string {
  return `'${roots
    .map(({ pem }) => pem)
    .join("")
    .trim()}'`;
}

/** It adds to the bundle as it is when pasted, so the fixes for several Links do not undo each other. */
function addRoots({ cluster, bundle, pods }: Side, mesh: Mesh, added: TrustBundle): Partial<Edit>[] {
  const upgrade: Stage[] = [
    ["linkerd", "-L", mesh.namespace, "upgrade", "--identity-trust-anchors-file", "/dev/stdin"],
    " | ",
    ["kubectl", "apply", "-f", "-"],
  ];
  const published = { kind: "ConfigMap", namespace: mesh.namespace, name: ROOTS_CONFIG_MAP };
  const rollouts = cluster
    .inNamespace("Deployment", mesh.namespace)
    .filter(({ metadata }) => metadata.labels?.[CONTROL_PLANE_COMPONENT])
    .map((deployment) => awaitControlPlane(cluster, deployment));
  const version = mesh.version ?? "of the installed version";
  const adding = step(cluster, `Add the other's roots. Use CLI ${version}: any other version also upgrades Linkerd.`, [
    "roots=$(",
    kubectlOn(published, ["get"], "-o", `jsonpath={.data.${ROOTS_KEY.replace(".", "\\.")}}`),
    `) && printf '%s\\n' "$roots" ${pemWord(added)} | `,
    ...upgrade,
  ]);
  const undoing = step(cluster, `Give ${cluster.name} its own roots again, then restart as above.`, [
    `printf '%s\\n' ${pemWord(bundle)} | `,
    ...upgrade,
  ]);
  return [
    { steps: [adding, ...rollouts], undo: [undoing, ...rollouts] },
    reinject(cluster, pods, "so that its proxy gets both roots"),
  ];
}

export function shareRoots(ours: Side, theirs: Side): Fix {
  const [ourMesh, theirMesh] = [cliInstall(ours), cliInstall(theirs)];
  if (!ourMesh || !theirMesh) return shareRootsByHand([ours, theirs]);
  return fix(
    TITLE,
    "Each cluster then trusts every identity that the other issues, so be sure of both. Both control planes restart, and so do the pods named. Restart any other caller or gateway too.",
    [...addRoots(ours, ourMesh, theirs.bundle), ...addRoots(theirs, theirMesh, ours.bundle)],
  );
}
