import { inquiry, step } from "../fixes/steps";
import { targetLabel } from "../trace/far-end";
import { placesOf } from "./failed-probes";
import type { ProbeRule } from "./rule";

export const certificateExpired: ProbeRule = {
  scope: "probe",
  code: "certificate-expired",
  title: "Certificate has expired",
  reads: { source: [] },
  measured: {
    cause: "expired",
    check: (path, breaks) => [
      {
        subject: path.id,
        effect: "breaks",
        places: placesOf(path, breaks),
        summary: `the gateway of ${targetLabel(path)} has a certificate, issuer or root that is out of date`,
        explanation:
          "Callers reject the handshake. A proxy renews its own certificate daily, unless its issuer has expired or the identity service is down.",
        evidence: [],
        fixes: [
          inquiry(
            "Find and rotate what has expired",
            [
              step(path.target ?? path.source, "Linkerd's own check names the root, issuer or proxy.", [
                ["linkerd", "check", "--proxy"],
              ]),
            ],
            ["After rotating it, restart the gateway."],
          ),
        ],
      },
    ],
  },
};
