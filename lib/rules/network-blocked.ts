import { present, unique } from "../collections";
import { describe, inquiry, logs, step } from "../fixes/steps";
import type { ProbeOutcome } from "../model/probe";
import { OUTCOME_WORDS } from "../probes/words";
import type { Fix } from "../report/schema";
import { listed } from "../text";
import { targetLabel } from "../trace/far-end";
import type { LinkPath } from "../trace/types";
import { failedPort } from "./failed-probes";
import { onRoute, type FailedProbe, type ProbeRule } from "./rule";

const MEANINGS: Partial<Record<ProbeOutcome, string>> = {
  refused: "Nothing listens there, or a firewall rejects it.",
  "timed-out": "A firewall drops it, or the machine is down.",
  unreachable: "The calling cluster has no route to that address.",
  reset:
    "Something takes the connection and has no gateway behind it, or the gateway has another identity than the Link says.",
  "no-dns": "The name does not resolve in the calling cluster.",
};

function whereToLook(path: LinkPath, failures: FailedProbe[]): Fix {
  const { source, link, gateway } = path;
  const client = failures.map(({ route }) => route.tunnel?.client).find(present);
  const ports = listed(unique(failures.map(({ route }) => route.port)));
  const ranges = gateway?.service.spec.loadBalancerSourceRanges ?? [];
  const steps = [
    client &&
      logs(
        client.cluster,
        "A tunnel's ports are open only while its client is connected. See whether it is.",
        client.workload,
        client.containerName,
      ),
    gateway && describe(gateway.cluster, "Check the gateway Service's ports, endpoints and Events.", gateway.service),
    gateway &&
      step(gateway.cluster, "Look for a policy that shuts the gateway off.", [
        ["kubectl", "-n", gateway.service.metadata.namespace, "get", "networkpolicies"],
      ]),
    !gateway && describe(source, "Check that the Link has the gateway's current address and ports.", link),
  ];
  return inquiry(`Open TCP port ${ports} to ${source.name}`, steps.filter(present), [
    `Every firewall and security group on the way must let ${source.name}'s nodes and pods reach TCP port ${ports}.`,
    ...(ranges.length > 0 ? [`The gateway's loadBalancerSourceRanges admit only ${ranges.join(", ")}.`] : []),
  ]);
}

export const networkBlocked: ProbeRule = {
  scope: "probe",
  code: "network-blocked",
  title: "Port does not answer",
  reads: { source: [] },
  outcomes: ["refused", "timed-out", "unreachable", "reset", "no-dns"],
  check: (path, failures) => {
    const [{ route, result }] = failures;
    const hidesIt = route.lane === "traffic" && failures.every((one) => one.route.lane === "traffic");
    return [
      {
        subject: path.id,
        effect: "breaks",
        places: failures.map((one) => onRoute(path, one.route)),
        summary: `a connection to ${targetLabel(path)}'s ${failedPort(failures)} ${OUTCOME_WORDS[result.outcome]}`,
        explanation: [
          MEANINGS[result.outcome],
          route.tunnel && "The break can be at any hop of the tunnel from here on.",
          hidesIt && "Linkerd's own check tests only the probe port, so it does not see this.",
        ]
          .filter(present)
          .join(" "),
        evidence: [],
        fixes: [whereToLook(path, failures)],
      },
    ];
  },
};
