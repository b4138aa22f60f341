import { present } from "../collections";
import { describe, inquiry } from "../fixes/steps";
import { OUTCOME_WORDS } from "../probes/words";
import { targetLabel } from "../trace/far-end";
import { failedPort } from "./failed-probes";
import { onRoute, type ProbeRule } from "./rule";

export const gatewayForeign: ProbeRule = {
  scope: "probe",
  code: "gateway-foreign",
  title: "Wrong server answers",
  reads: { source: [] },
  outcomes: ["not-tls", "tls-rejected", "other-identity", "other-root", "not-gateway-port", "not-http", "bad-status"],
  check: (path, failures) => {
    const { source, link, gateway } = path;
    return [
      {
        subject: path.id,
        effect: "breaks",
        places: failures.map(({ route }) => onRoute(path, route)),
        summary: `a connection to ${targetLabel(path)}'s ${failedPort(failures)} ${OUTCOME_WORDS[failures[0].result.outcome]}`,
        explanation:
          "Something answers there, but not as the gateway that the Link names. " +
          "The address or port leads elsewhere, or a balancer or relay on the way ends TLS or expects HTTP instead of passing raw TCP.",
        evidence: [],
        fixes: [
          inquiry(
            "Lead the address to the gateway, as raw TCP",
            [
              describe(source, "Check the Link's address and ports.", link),
              gateway &&
                describe(
                  gateway.cluster,
                  "Compare them with the gateway's Service, and look for balancer annotations that ask for TLS, HTTP or PROXY protocol.",
                  gateway.service,
                ),
            ].filter(present),
          ),
        ],
      },
    ];
  },
};
