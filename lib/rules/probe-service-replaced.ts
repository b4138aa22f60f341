import {
  asCode,
  evidence,
  fix,
  linkPort,
  mergePatch,
  onLane,
  ownerNotes,
  PROBE_PORT_NAME,
  refOf,
  subjectOf,
  type LinkRule,
} from "./kit";

export const probeServiceReplaced: LinkRule = {
  scope: "link",
  code: "probe-service-replaced",
  title: "Linkerd's check tests the wrong path",
  reads: { source: ["Service"] },
  couldFail: "no mirror",
  check: (path) => {
    const { source, link } = path;
    const service = path.controller.probeService;
    if (service?.spec.type !== "ExternalName") return [];
    const { externalName, ports } = service.spec;
    // An ExternalName may have no ports, which a ClusterIP Service must.
    const needsPort = ports.length === 0 && { ports: [{ name: PROBE_PORT_NAME, port: linkPort(link, "probe") }] };
    return [
      {
        subject: subjectOf(source, service),
        effect: "risk",
        places: [onLane(path, "probe", "mirror")],
        summary: `Probe Service ${asCode(service.metadata.name)} is an ExternalName. Linkerd's check does not test the path that the mirrors use.`,
        explanation:
          "The probe bypasses the Endpoints that the controller writes, and does not use the gateway's identity. " +
          "The probe can pass while every mirror fails.",
        evidence: [evidence(source, service, "spec.type", `ExternalName (${externalName ?? ""})`, "ClusterIP")],
        fixes: [
          fix(
            "Restore the standard probe Service",
            "Linkerd's check tests the real path again. Fix the other findings first: while the probe fails, the controller marks the mirrors' endpoints as not ready.",
            [
              {
                steps: [
                  mergePatch(
                    source,
                    "Change the Service's type to `ClusterIP`. The controller fills its Endpoints within a minute.",
                    service,
                    {
                      spec: { type: "ClusterIP", externalName: null, ...needsPort },
                    },
                  ),
                ],
                undo: [
                  mergePatch(source, "Change the Service's type back to `ExternalName`.", service, {
                    spec: { type: "ExternalName", externalName },
                  }),
                ],
                notes: ownerNotes(source, refOf(service), "remove the ExternalName"),
              },
            ],
          ),
        ],
      },
    ];
  },
};
