import {
  asCode,
  controllerLogs,
  describe,
  endpointsEvidence,
  inquiry,
  mirrorFilter,
  onMirror,
  type LinkRule,
} from "./kit";

const markedNotReady = mirrorFilter(({ endpoints }) => endpoints?.ready.length === 0 && endpoints.notReady.length > 0);

export const mirrorNotReady: LinkRule = {
  scope: "link",
  code: "mirror-not-ready",
  title: "Endpoints marked not ready",
  reads: { source: ["Service", "Endpoints"] },
  followsProbeLane: true,
  check: (path) => {
    const { source, link } = path;
    const mirrors = markedNotReady(path.mirrors);
    const endpoints = mirrors[0]?.endpoints;
    if (!endpoints) return [];
    return [
      {
        subject: path.id,
        effect: "breaks",
        places: mirrors.map((mirror) => onMirror(mirror, "endpoints")),
        summary: `Linkerd's probe of gateway ${asCode(link.metadata.name)} is failing, so the controller marked the mirrors' endpoints as not ready.`,
        explanation:
          "Callers fail fast with a 503, even if the data port works. One successful probe restores the addresses, so fix the probe lane.",
        evidence: [
          endpointsEvidence(
            source,
            endpoints,
            "subsets[].notReadyAddresses",
            endpoints.notReady.map(({ ip }) => ip).join(","),
            "ready addresses",
          ),
        ],
        fixes: [
          inquiry("Find out why Linkerd's probe fails", [
            controllerLogs(path, "The controller logs each failed probe."),
            describe(source, "Compare `probeSpec` with the gateway's Service.", link),
          ]),
        ],
      },
    ];
  },
};
