import {
  CILIUM_CONFIG_MAP,
  CILIUM_SETTINGS,
  evidence,
  fix,
  kubectlOn,
  mergePatch,
  onMirror,
  ownerNotes,
  present,
  refOf,
  restart,
  step,
  subjectOf,
  type ClusterRule,
  type ConfigMap,
} from "./kit";

const { replacement, socketBalancing, hostReachable, hostOnly } = CILIUM_SETTINGS;

/** The setting that turns socket balancing on. With `probe`, an old Cilium does so where the kernel can. */
function enablingKey({ data }: ConfigMap): string | undefined {
  const is = (key: string, ...values: string[]): boolean => values.includes(data[key]?.toLowerCase() ?? "");
  if (is(hostOnly, "true")) return undefined;
  return [
    is(replacement, "true", "strict") && replacement,
    is(socketBalancing, "true") && socketBalancing,
    is(hostReachable, "true") && hostReachable,
    is(replacement, "probe") && replacement,
  ].find(present);
}

export const socketLbRewrite: ClusterRule = {
  scope: "cluster",
  code: "socket-lb-rewrite",
  title: "Cilium hides the ClusterIP",
  reads: { source: ["Service", "ConfigMap"] },
  check: ({ cluster, mirrors }) =>
    cluster.all("ConfigMap").flatMap((config) => {
      const key = config.metadata.name === CILIUM_CONFIG_MAP ? enablingKey(config) : undefined;
      if (key === undefined) return [];
      const agents = { kind: "DaemonSet", namespace: config.metadata.namespace, name: "cilium" };
      const setTo = (value: string | null): object => ({ data: { [hostOnly]: value } });
      const helmValue = "set socketLB.hostNamespaceOnly=true";
      return {
        subject: subjectOf(cluster, config),
        effect: config.data[key] === "probe" ? "suspect" : "breaks",
        places: mirrors.map((mirror) => onMirror(mirror, "mirror")),
        summary: `the socket balancing of Cilium in ${cluster.name} swaps a mirror's ClusterIP for its endpoint before a caller's proxy sees it`,
        explanation:
          "The proxy then finds no mirror for the address, and sends plain traffic that the gateway refuses. A mirror with no Endpoints cannot be dialled at all.",
        evidence: [
          evidence(cluster, config, `data.${hostOnly}`, config.data[hostOnly], "true"),
          evidence(cluster, config, `data.${key}`, config.data[key], "balancing in the host's namespace only"),
        ],
        fixes: [
          fix(
            "Keep Cilium's socket balancing to the host (socketLB.hostNamespaceOnly)",
            "Cilium's agents restart on every node. Open connections stay as they are.",
            [
              {
                steps: [
                  mergePatch(cluster, `Set ${hostOnly}.`, config, setTo("true")),
                  restart(cluster, "Restart the agents, so that they read it.", agents),
                  step(cluster, "Wait for them.", [kubectlOn(agents, ["rollout", "status"], "--timeout=600s")]),
                ],
                undo: [
                  mergePatch(
                    cluster,
                    "Put the setting back, then restart as above.",
                    config,
                    setTo(config.data[hostOnly] ?? null),
                  ),
                ],
                notes: [
                  ownerNotes(cluster, refOf(config), helmValue)[0] ?? `In Cilium's Helm values, ${helmValue} too.`,
                ],
              },
            ],
            ["That Cilium's DaemonSet has its usual name."],
          ),
        ],
      };
    }),
};
