import { inject, isMeshed, noProxyEvidence, onLane, usesGateway, type LinkRule } from "./kit";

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
        summary: `the controller of the Link ${link.metadata.name} has no Linkerd proxy, so it probes the gateway without mTLS`,
        explanation:
          "A stock gateway answers that probe, so Linkerd's check is green even with a wrong identity or root. " +
          "A gateway that admits only meshed probes reads as dead. Callers are not affected.",
        evidence: [noProxyEvidence(source, pod)],
        fixes: [
          inject(
            source,
            pod,
            "The controller restarts, and its probe then needs mTLS. Mend the Link's other findings first, or Linkerd may report the gateway as dead.",
          ),
        ],
      },
    ];
  },
};
