import {
  asCode,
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
  const lead = `Export ${asCode(qualifiedName(service))} has no mirror in ${asCode(source.name)}.`;
  const squatter = source.get("Service", service.metadata.namespace, mirrorName);
  if (squatter) {
    return {
      summary: `${lead} Another Service already has the name ${asCode(mirrorName)}.`,
      explanation: "The controller does not change a Service that it did not create.",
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
      summary: `${lead} The export is headless and has no ${lack}.`,
      explanation: "The controller creates a headless mirror only for a Service with a port and an address.",
      fixes: [
        inquiry(`Give the Service a ${lack}`, [describe(target, "Check the Service's ports and selector.", service)]),
      ],
    };
  }
  return {
    summary: lead,
    explanation:
      "The Link selects the export, and the namespace exists. No reason was found why the controller has not created the mirror.",
    fixes: [
      fix("Restart the controller so that it rechecks the exports", CONTROLLER_RESTART_DISTURBS, [
        restartController(path, ""),
      ]),
      inquiry("Read the controller's log", [
        controllerLogs(path, "The controller logs each Service that it fails to create."),
      ]),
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
          // With the controller and its credentials unread, the cause may be where nothing can be told.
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
              evidence(source, link, "status.mirrorServices", said, "Mirrored, with an existing mirror"),
          ].filter(present),
          ...reasonOf(path, one),
        };
      });
  },
};
