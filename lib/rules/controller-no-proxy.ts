import { asCode, inject, isMeshed, noProxyEvidence, onLane, usesGateway, type LinkRule } from "./kit";

export const controllerNoProxy: LinkRule = {
  scope: "link",
  code: "controller-no-proxy",
  title: "Controller has no proxy",
  reads: { source: ["Pod"] },
  couldFail: "no mirror",
  check: (path) => {
    const { source, link, controller } = path;
    const pod = controller.pods.find((one) => !isMeshed(one));
    if (!pod || !usesGateway(link)) return [];
    return [
      {
        subject: path.id,
        effect: "risk",
        places: [onLane(path, "probe", "mirror")],
        summary: `The controller of Link ${asCode(link.metadata.name)} has no Linkerd proxy, so it probes the gateway without mTLS.`,
        explanation:
          "A default gateway answers that probe, so Linkerd's check is green even with a wrong identity or trust root. " +
          "A gateway that allows only meshed probes is reported as dead. Callers are not affected.",
        evidence: [noProxyEvidence(source, pod)],
        fixes: [
          inject(
            source,
            pod,
            "Restarts the Link's controller, whose probe then needs mTLS. Fix the Link's other findings first, or Linkerd may report the gateway as dead.",
          ),
        ],
      },
    ];
  },
};
