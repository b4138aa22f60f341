import {
  asCode,
  CONTROLLER_HOLDS_LEASE,
  CONTROLLER_RESTART_DISTURBS,
  controllerLogs,
  controllerVersion,
  evidence,
  fix,
  hasChange,
  inquiry,
  isReady,
  LEASE_PREFIX,
  notRunning,
  restartController,
  withoutController,
  type Fault,
  type LinkPath,
  type LinkRule,
  type Measurements,
} from "./kit";

function noReadyPod(path: LinkPath): Fault[] {
  const { source, link, controller } = path;
  const { workload } = controller;
  const [deployment] = controller.deployments;
  const isKnown =
    controller.pods.length > 0 ||
    deployment?.spec.replicas === 0 ||
    source.provesAbsence("Pod", link.metadata.namespace);
  if (!workload || !isKnown) return [];
  return [
    {
      subject: path.id,
      summary: `The controller of Link ${asCode(link.metadata.name)} has no ready pod.`,
      ...withoutController(path),
      ...notRunning(source, controller.pods, deployment, workload),
    },
  ];
}

/** A pod is ready whether or not it leads. A new one may wait half a minute for the old one's Lease to lapse. */
function noLeader(path: LinkPath, measurements: Measurements): Fault[] {
  const { source, link, controller } = path;
  const ref = {
    kind: "Lease" as const,
    namespace: link.metadata.namespace,
    name: `${LEASE_PREFIX}${link.metadata.name}`,
  };
  const lease = source.get(ref.kind, ref.namespace, ref.name);
  const holder = lease?.spec.holderIdentity;
  const isKnown =
    !!lease ||
    (source.wasSearchedFor(ref.kind, ref.namespace, ref.name) &&
      hasChange(controllerVersion(controller), CONTROLLER_HOLDS_LEASE));
  const isRollingOut = controller.pods.some(({ metadata }) => measurements.isRecent(metadata.creationTimestamp));
  if (!isKnown || isRollingOut || source.get("Pod", ref.namespace, holder ?? "")) return [];
  const rights = inquiry(
    "Check the controller's permissions",
    [controllerLogs(path, "Look for `forbidden` in the controller's log.")],
    [
      "If the controller's Role or ClusterRole is gone, reapply the multicluster chart. Before 2.18, reapply the output of `linkerd multicluster link`.",
    ],
  );
  return [
    {
      subject: `${path.id}/lease`,
      summary: `The controller of Link ${asCode(link.metadata.name)} is running, but none of its pods holds the Lease.`,
      ...withoutController(path),
      evidence: [
        evidence(source, ref, "spec.holderIdentity", holder, "one of the controller's pods"),
        ...controller.pods
          .filter(isReady)
          .slice(0, 1)
          .map((pod) =>
            evidence(
              source,
              pod,
              "metadata.name",
              `${pod.metadata.name}, ready but on standby`,
              "the holder of the Lease",
            ),
          ),
      ],
      fixes: lease
        ? [
            fix("Restart the controller so that it takes the Lease", CONTROLLER_RESTART_DISTURBS, [
              restartController(path, ""),
            ]),
            rights,
          ]
        : [rights],
    },
  ];
}

export const controllerFailing: LinkRule = {
  scope: "link",
  code: "controller-failing",
  title: "Controller is down",
  reads: { source: ["Pod", "Service"] },
  alsoReads: { source: ["Lease", "Deployment"] },
  couldFail: "no mirror",
  check: (path, measurements) => (path.controller.pods.some(isReady) ? noLeader(path, measurements) : noReadyPod(path)),
};
