import { present } from "../collections";
import { describe, inquiry } from "../fixes/steps";
import { failedConnection, placesOf } from "./failed-probes";
import type { ProbeRule } from "./rule";

export const gatewayForeign: ProbeRule = {
  scope: "probe",
  code: "gateway-foreign",
  title: "Wrong server answers",
  reads: { source: [] },
  measured: {
    cause: "foreign",
    check: (path, breaks) => {
      const { source, link, gateway } = path;
      const steps = [
        describe(source, "Check the Link's address and ports.", link),
        gateway &&
          describe(
            gateway.cluster,
            "Compare them with the gateway's Service, and look for balancer annotations that ask for TLS, HTTP or PROXY protocol.",
            gateway.service,
          ),
      ];
      return [
        {
          subject: path.id,
          effect: "breaks",
          places: placesOf(path, breaks),
          summary: failedConnection(path, breaks),
          explanation:
            "Something answers there, but not as the gateway that the Link names. " +
            "The address or port leads elsewhere, or a balancer or relay on the way ends TLS or expects HTTP instead of passing raw TCP.",
          evidence: [],
          fixes: [inquiry("Lead the address to the gateway, as raw TCP", steps.filter(present))],
        },
      ];
    },
  },
};
