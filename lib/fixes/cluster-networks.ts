import type { ClusterView } from "../cluster/view";
import { CONFIG_MAP } from "../model/linkerd-keys";
import { controlPlaneNamespace, meshOf } from "../linkerd/mesh";
import { refOf, type Pod } from "../model/objects";
import type { Fix, Step } from "../model/report";
import { reinject, restartImpact } from "./callers";
import { awaitControlPlane, isInjector, restartControlPlane } from "./control-plane";
import { installOwner } from "./ownership";
import { shellQuote } from "./shell";
import { fix, kubectlOn, restart, step, type Edit } from "./steps";
import { asCode, listedAsCode } from "../text";

const KEY = "clusterNetworks";

/** The ConfigMap holds every install value in one string, so the one line is edited in a pipe. */
function editValues(cluster: ClusterView, text: string, script: string, value: string | undefined): Step {
  const object = { kind: "ConfigMap", namespace: controlPlaneNamespace(cluster), name: CONFIG_MAP };
  return step(
    cluster,
    text,
    [kubectlOn(object, ["get"], "-o", "json"), ` | sed ${shellQuote(script)} | `, ["kubectl", "replace", "-f", "-"]],
    value === undefined ? null : { op: "set-install-value", object, key: KEY, value },
  );
}

/** The injector reads the ConfigMap from a mount that lags by up to a minute. A new pod has it at once. */
function refreshInjector(cluster: ClusterView): Partial<Edit> {
  const namespace = controlPlaneNamespace(cluster);
  const injector = cluster.inNamespace("Deployment", namespace).find(isInjector);
  if (!injector) return { steps: [restartControlPlane(cluster)] };
  return {
    steps: [restart(cluster, "Restart the proxy injector.", injector), awaitControlPlane(cluster, injector)],
  };
}

/** The range goes in front of whatever the list holds, so this works even where linkerd-config was not read. */
export function widenClusterNetworks(cluster: ClusterView, ranges: string[], callers: Pod[]): Fix[] {
  const mesh = meshOf(cluster);
  const before = mesh?.clusterNetworks?.join(",");
  const added = `${ranges.join(",")},`;
  const after = before && `${added}${before}`;
  const valueStart = `${KEY}: [^0-9a-fA-F:]*`;
  const restartCallers = reinject(cluster, callers, "so that its proxy gets the new list");
  const disturbs =
    callers.length > 0
      ? `${restartImpact(cluster, callers)} Callers in other namespaces keep the previous list until you restart them.`
      : "Each caller keeps the previous list until you restart it.";
  const guesses = [
    `The Service range is ${listedAsCode(ranges, ranges.length)}, judging by the mirrors' ClusterIPs. The real range is in the API server's \`--service-cluster-ip-range\`.`,
    ...(before
      ? []
      : [
          `${asCode(CONFIG_MAP)} is in namespace ${asCode(controlPlaneNamespace(cluster))} and lacks the range. That ConfigMap was not read.`,
        ]),
  ];
  const owner = mesh && installOwner(mesh);

  const inPlace = fix(
    "Add the Service range to `clusterNetworks`",
    disturbs,
    [
      {
        steps: [
          editValues(
            cluster,
            before
              ? `Change \`clusterNetworks\` from ${asCode(before)} to ${asCode(added + before)}.`
              : `Add ${asCode(ranges.join(","))} to \`clusterNetworks\`.`,
            `s#${valueStart}#&${added}#`,
            after,
          ),
        ],
        undo: [
          editValues(cluster, "Remove the range, then restart as above.", `s#\\(${valueStart}\\)${added}#\\1#`, before),
        ],
        notes: [
          `${owner ?? "The next `linkerd upgrade`"} will revert this, unless you also ${after ? `set ${asCode(`clusterNetworks: "${after}"`)}` : "add the range to `clusterNetworks`"} in its values.`,
        ],
      },
      refreshInjector(cluster),
      restartCallers,
    ],
    guesses,
  );
  if (owner || !mesh || !before || !after) return [inPlace];

  const upgradeTo = (text: string, value: string): Step =>
    step(
      cluster,
      text,
      [
        ["linkerd", "-L", mesh.namespace, "upgrade", "--set", `${KEY}=${value.replaceAll(",", "\\,")}`],
        " | ",
        ["kubectl", "apply", "-f", "-"],
      ],
      { op: "set-install-value", object: refOf(mesh.configMap), key: KEY, value },
    );
  const lasting = fix(
    "Add the range with the `linkerd` CLI, so that it survives upgrades",
    `Restarts the control plane. ${disturbs}`,
    [
      {
        steps: [
          upgradeTo(
            `Use CLI ${mesh.version ? asCode(mesh.version) : "of the installed version"}. Any other version also upgrades Linkerd.`,
            after,
          ),
        ],
        undo: [upgradeTo("Restore the previous list.", before)],
      },
      refreshInjector(cluster),
      restartCallers,
    ],
    guesses,
  );
  return [inPlace, lasting];
}
