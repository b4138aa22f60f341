import {
  evidence,
  fix,
  hasChange,
  isMeshed,
  linkPort,
  onLane,
  proxyVersion,
  restartController,
  setProbeServicePort,
  subjectOf,
  UNDECLARED_PORTS_FORBIDDEN,
  type LinkRule,
  type Pod,
} from "./kit";

const CONSEQUENCES = {
  breaks: "Linkerd reports the gateway as dead, even if its data port answers.",
  risk: "From edge-25.7.1 (2.19) on, that makes Linkerd report the gateway as dead. This controller's version is not known.",
  advice:
    "This controller's proxy lets that pass. From edge-25.7.1 (2.19) on, Linkerd will report the gateway as dead.",
};

const SPARED = "Its proxy still knows the port from before, so the probe passes until the controller restarts.";

function effectFor(controller: Pod | undefined): keyof typeof CONSEQUENCES {
  if (!controller) return "risk";
  const isRefused = !isMeshed(controller) || hasChange(proxyVersion(controller), UNDECLARED_PORTS_FORBIDDEN);
  return isRefused === undefined ? "risk" : isRefused ? "breaks" : "advice";
}

export const probeServicePort: LinkRule = {
  scope: "link",
  code: "probe-service-port",
  title: "Probe Service lacks the port",
  reads: { source: ["Service"] },
  couldFail: "no mirror",
  check: (path, measurements) => {
    const { source, link, controller } = path;
    const service = controller.probeService;
    const port = linkPort(link, "probe");
    if (!service || port === undefined || service.spec.type === "ExternalName") return [];
    const ports = service.spec.ports.map((one) => one.port);
    if (ports.includes(port)) return [];
    const predicted = effectFor(controller.pods[0]);
    const isSpared = predicted === "breaks" && measurements.belief(path)?.alive === true;
    const effect = isSpared ? "risk" : predicted;
    const restarts =
      effect === "advice" ? [] : [restartController(path, ": its proxy remembers that the port was missing")];
    return [
      {
        subject: subjectOf(source, service),
        effect,
        places: [onLane(path, "probe", "mirror")],
        summary: `the controller probes ${service.metadata.name} on port ${port}, which that Service does not have`,
        explanation: `The controller dials the probe Service on the Link's port, and the Service got its own from chart values. ${isSpared ? SPARED : CONSEQUENCES[effect]}`,
        evidence: [
          evidence(source, service, "spec.ports[].port", ports.join(","), port),
          evidence(source, link, "spec.probeSpec.port", port, "a port of the probe Service"),
        ],
        fixes: [
          fix(
            "Give the probe Service the Link's port",
            `Only Linkerd's probe uses this Service.${restarts.length > 0 ? " The controller restarts." : ""}`,
            [setProbeServicePort(path, port), ...restarts],
          ),
        ],
      },
    ];
  },
};
