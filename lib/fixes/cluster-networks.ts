import type { ClusterView } from "../cluster/view";
import { CONFIG_MAP } from "../model/linkerd-keys";
import type { Mesh } from "../linkerd/mesh";
import { refOf, type Pod } from "../model/objects";
import type { Fix, Step } from "../model/report";
import { reinject } from "./callers";
import { awaitControlPlane, isInjector } from "./control-plane";
import { ownerOf } from "./ownership";
import { shellQuote } from "./shell";
import { fix, inquiry, kubectlOn, restart, step, type Edit } from "./steps";

const KEY = "clusterNetworks";

/** The ConfigMap holds every install value in one string, so the one line is edited in a pipe. */
function editValues(cluster: ClusterView, mesh: Mesh, text: string, script: string, value: string): Step {
  return step(
    cluster,
    text,
    [
      kubectlOn(mesh.configMap, ["get"], "-o", "json"),
      ` | sed ${shellQuote(script)} | `,
      ["kubectl", "replace", "-f", "-"],
    ],
    { op: "set-install-value", object: refOf(mesh.configMap), key: KEY, value },
  );
}

/** The injector reads the ConfigMap from a mount that lags by up to a minute. A new pod has it at once. */
function refreshInjector(cluster: ClusterView, { namespace }: Mesh): Partial<Edit> {
  const injector = cluster.inNamespace("Deployment", namespace).find(isInjector);
  if (!injector) {
    return {
      steps: [
        step(
          cluster,
          "Restart the control plane. Before the next step, wait until linkerd check passes: a pod made sooner may get no proxy.",
          [["kubectl", "-n", namespace, "rollout", "restart", "deployment"]],
        ),
      ],
    };
  }
  return {
    steps: [restart(cluster, "Restart the proxy injector.", injector), awaitControlPlane(cluster, injector)],
  };
}

export function widenByHand(cluster: ClusterView, ranges: string[]): Fix {
  return inquiry(
    "Add the Service range to clusterNetworks",
    [
      step(cluster, "See what linkerd-config has, which was not read.", [
        ["kubectl", "get", "configmaps", "-A", `--field-selector=metadata.name=${CONFIG_MAP}`, "-o", "yaml"],
        ` | grep ${KEY}:`,
      ]),
    ],
    [
      `Unless it covers the Service range, which may be ${ranges.join(", ")}, add that in Linkerd's values and restart the control plane. Then restart the callers.`,
    ],
  );
}

export function widenClusterNetworks(cluster: ClusterView, mesh: Mesh, ranges: string[], callers: Pod[]): Fix[] {
  const before = (mesh.clusterNetworks ?? []).join(",");
  const added = `${ranges.join(",")},`;
  const after = `${added}${before}`;
  const valueStart = `${KEY}: [^0-9a-fA-F:]*`;
  const restartCallers = reinject(cluster, callers, "so that its proxy gets the list");
  const disturbs =
    "The callers in the mirrors' namespaces restart. Restart any caller elsewhere too: it keeps the old list until then.";
  const guesses = [
    `The Service range ${ranges.join(", ")} is guessed from the mirrors' ClusterIPs. The API server's --service-cluster-ip-range has the real one.`,
  ];
  const owner = ownerOf(mesh.configMap);

  const inPlace = fix(
    "Add the Service range to clusterNetworks",
    disturbs,
    [
      {
        steps: [
          editValues(
            cluster,
            mesh,
            `Change clusterNetworks from ${before} to ${after}.`,
            `s#${valueStart}#&${added}#`,
            after,
          ),
        ],
        undo: [
          editValues(
            cluster,
            mesh,
            "Take the range out again, then restart as above.",
            `s#\\(${valueStart}\\)${added}#\\1#`,
            before,
          ),
        ],
        notes: [
          `${owner ? `${owner} will revert this` : "The next linkerd upgrade reverts this"}, unless its values get clusterNetworks: "${after}" too.`,
        ],
      },
      refreshInjector(cluster, mesh),
      restartCallers,
    ],
    guesses,
  );
  if (owner) return [inPlace];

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
    "Set it with the linkerd CLI, so that it survives upgrades",
    `The control plane restarts. ${disturbs}`,
    [
      {
        steps: [
          upgradeTo(
            `Use CLI ${mesh.version ?? "of the installed version"}: any other version also upgrades Linkerd.`,
            after,
          ),
        ],
        undo: [upgradeTo("Set the old list again.", before)],
      },
      refreshInjector(cluster, mesh),
      restartCallers,
    ],
    guesses,
  );
  return [inPlace, lasting];
}
