import {
  addServicePorts,
  asCode,
  evidence,
  fix,
  homeOf,
  onMirror,
  onPorts,
  portList,
  qualifiedName,
  selectedPods,
  subjectOf,
  targetPortOf,
  tcpPortNumbers,
  tcpPorts,
  type ClusterRule,
  type ClusterView,
  type Service,
} from "./kit";

/** For a port that a member lacks, callers dial that same number on its pods. */
function listensAnyway(cluster: ClusterView, member: Service, port: number): boolean {
  const [pod] = selectedPods(cluster, member);
  return tcpPorts(member).some((own) => targetPortOf(own, pod?.spec) === port);
}

export const federatedPortsDiffer: ClusterRule = {
  scope: "cluster",
  code: "federated-ports-differ",
  title: "Member lacks the port",
  reads: { source: ["Service"] },
  alsoReads: { target: ["Service"] },
  couldFail: "flat mirrors",
  showsInCalls: "never",
  check: ({ cluster, mirrors }) =>
    mirrors
      .flatMap(({ members }) => members)
      .flatMap((member) => {
        const [home, { service, exported }] = [homeOf(member), member];
        if (!home || !exported) return [];
        const lacking = tcpPorts(service).filter(({ port = 0 }) => !tcpPortNumbers(exported).includes(port));
        if (lacking.length === 0) return [];
        const numbers = lacking.map(({ port = 0 }) => port);
        const isHarmless = lacking.every(({ port = 0 }) => listensAnyway(home, exported, port));
        const spare = tcpPorts(exported).filter(({ port = 0 }) => !tcpPortNumbers(service).includes(port));
        const added = lacking.map(({ name, port = 0 }, index) => {
          const twin = tcpPorts(exported).find((own) => name !== undefined && own.name === name) ?? spare[index];
          return { port, targetPort: twin?.targetPort ?? twin?.port ?? port };
        });
        return {
          subject: `${subjectOf(cluster, service)}/${subjectOf(home, exported)}`,
          effect: isHarmless ? "risk" : "degrades",
          places: [onPorts(onMirror(member, "service"), numbers, "degrades")],
          summary: `Member ${asCode(qualifiedName(exported))} in ${asCode(home.name)} lacks ${portList(numbers)} of ${asCode(service.metadata.name)}.`,
          explanation: `A federated Service takes its ports from one member: from 2.18 the local member, or else the member of the oldest Link. ${isHarmless ? "This member's pods use that port number, so calls still work for now." : "This member gets no calls on that port, or gets calls that its pods refuse."}`,
          evidence: [
            evidence(
              home,
              exported,
              "spec.ports[].port",
              tcpPortNumbers(exported).join(","),
              tcpPortNumbers(service).join(","),
            ),
            evidence(
              cluster,
              service,
              "spec.ports[].port",
              tcpPortNumbers(service).join(","),
              "the same in every member",
            ),
          ],
          fixes: [
            fix(
              "Add the missing ports to the member",
              "None. The member's other ports do not change.",
              [addServicePorts({ cluster: home, service: exported }, added)],
              added.map(
                ({ port, targetPort }) => `Port ${port} should point to ${asCode(targetPort)} on the member's pods.`,
              ),
            ),
          ],
        };
      }),
};
