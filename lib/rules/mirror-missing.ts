import {
  backendsOf,
  CONTROLLER_RESTART_DISTURBS,
  controllerLogs,
  describe,
  effectOfNoMirror,
  evidence,
  fix,
  inquiry,
  isHeadless,
  labelList,
  onExport,
  present,
  qualifiedName,
  restartController,
  subjectOf,
  unmirroredExports,
  type Export,
  type Fault,
  type LinkPath,
  type LinkRule,
} from "./kit";

type Reason = Pick<Fault, "summary" | "explanation" | "fixes">;

function reasonOf(path: LinkPath, { service, mirrorName }: Export): Reason {
  const { source, target } = path;
  const lead = `the export ${qualifiedName(service)} has no mirror in ${source.name}`;
  const squatter = source.get("Service", service.metadata.namespace, mirrorName);
  if (squatter) {
    return {
      summary: `${lead}, because another Service has the name ${mirrorName}`,
      explanation: "The controller leaves alone a Service that it did not make.",
      fixes: [
        inquiry("Free the name", [
          describe(source, "Rename or delete this Service, and restart the controller.", squatter),
        ]),
      ],
    };
  }
  if (
    target &&
    isHeadless(service) &&
    (service.spec.ports.length === 0 || backendsOf(target, service)?.ready.length === 0)
  ) {
    const lack = service.spec.ports.length === 0 ? "port" : "ready pod";
    return {
      summary: `${lead}, because it is headless and has no ${lack}`,
      explanation: "The controller makes a headless mirror only for a Service with a port and an address.",
      fixes: [inquiry(`Give the Service a ${lack}`, [describe(target, "Check its ports and its selector.", service)])],
    };
  }
  return {
    summary: lead,
    explanation:
      "The Link selects it, its namespace exists, and nothing that was read says why the controller has not made one.",
    fixes: [
      fix("Have the controller go over the exports again", CONTROLLER_RESTART_DISTURBS, [restartController(path, "")]),
      inquiry("Read the controller's log", [controllerLogs(path, "It logs each Service that it fails to create.")]),
    ],
  };
}

export const mirrorMissing: LinkRule = {
  scope: "link",
  code: "mirror-missing",
  title: "Export has no mirror",
  reads: { source: ["Namespace", "Service"], target: ["Service"] },
  couldFail: "no mirror",
  isLastResort: true,
  check: (path, measurements) => {
    const { source, link, target, controller } = path;
    const starts = [link.metadata.changedAt, ...controller.pods.map(({ metadata }) => metadata.creationTimestamp)];
    if (!target || starts.some((time) => measurements.isRecent(time))) return [];
    return unmirroredExports(path)
      .filter(({ mode, service }) => mode !== "federated" && !measurements.isRecent(service.metadata.creationTimestamp))
      .map((one) => {
        const { service, mirrorName } = one;
        const said = path.conditions.get(qualifiedName(service))?.reason;
        return {
          subject: `${path.id}/${subjectOf(target, service)}`,
          // With the controller and its credentials unread, the cause may lie where nothing can be told.
          effect: source.hasRead("Pod") && source.hasRead("Secret") ? effectOfNoMirror(path) : "risk",
          places: [onExport(path, service)],
          evidence: [
            evidence(
              target,
              service,
              "metadata.labels",
              labelList(service.metadata.labels),
              `a mirror named ${mirrorName}`,
            ),
            said !== undefined &&
              evidence(source, link, "status.mirrorServices", said, "Mirrored, and a Service to show for it"),
          ].filter(present),
          ...reasonOf(path, one),
        };
      });
  },
};
