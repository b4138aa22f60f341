import {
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
  title: "Linkerd's check is a false green",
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
        summary: `the probe Service ${service.metadata.name} is an ExternalName, so Linkerd's check tests another path than the mirrors use`,
        explanation:
          "The probe bypasses the Endpoints that the controller writes, and goes out without the gateway's identity. " +
          "It can pass while every mirror is dead.",
        evidence: [evidence(source, service, "spec.type", `ExternalName (${externalName ?? ""})`, "ClusterIP")],
        fixes: [
          fix(
            "Restore the ordinary probe Service",
            "Linkerd's check tells the truth again. Mend the other findings first: while its probe fails, the controller takes the mirrors' endpoints out of service.",
            [
              {
                steps: [
                  mergePatch(
                    source,
                    "Make it a ClusterIP Service. The controller fills its Endpoints within a minute.",
                    service,
                    {
                      spec: { type: "ClusterIP", externalName: null, ...needsPort },
                    },
                  ),
                ],
                undo: [
                  mergePatch(source, "Make it an ExternalName again.", service, {
                    spec: { type: "ExternalName", externalName },
                  }),
                ],
                notes: ownerNotes(source, refOf(service), "drop the ExternalName"),
              },
            ],
          ),
        ],
      },
    ];
  },
};
