import {
  describe,
  evidence,
  fix,
  homeOf,
  inquiry,
  leadsNowhere,
  listed,
  mirrorFilter,
  only,
  onMirror,
  portsWithoutTarget,
  present,
  PROXY_CONTAINER,
  qualifiedName,
  resolveService,
  selectedPods,
  setTargetPort,
  subjectOf,
  withMembers,
  type ClusterRule,
  type ClusterView,
  type Fault,
  type Service,
  type ServicePort,
} from "./kit";

type Reason = Pick<Fault, "summary" | "explanation" | "evidence" | "fixes">;

function isAlias(cluster: ClusterView, service: Service): Reason {
  const { externalName = "" } = service.spec;
  const real = resolveService(cluster, externalName, service.metadata.namespace);
  const advice = real
    ? `Export ${qualifiedName(real)} in its place, and call that one's mirror.`
    : "Make it a ClusterIP Service with Endpoints of its own, or put a relay pod behind it.";
  return {
    summary: `the exported Service ${qualifiedName(service)} in ${cluster.name} is an ExternalName, which has no endpoint to call`,
    explanation:
      "An ExternalName is only a DNS record. Linkerd looks an export up by its Endpoints, so the mirror stays empty while the gateway is alive.",
    evidence: [evidence(cluster, service, "spec.type", `ExternalName (${externalName})`, "ClusterIP")],
    fixes: [inquiry("Export a Service that has endpoints", [describe(cluster, advice, service)])],
  };
}

function lacksTarget(cluster: ClusterView, service: Service, ports: ServicePort[]): Reason {
  const [pod] = selectedPods(cluster, service);
  const declared =
    pod?.spec.containers.filter(({ name }) => name !== PROXY_CONTAINER).flatMap((container) => container.ports) ?? [];
  const free = declared.filter(
    ({ name, containerPort }) =>
      !service.spec.ports.some(({ targetPort, port }) => [name, containerPort].includes(targetPort ?? port)),
  );
  const likely = (port: ServicePort): number =>
    (declared.find(({ containerPort }) => containerPort === port.port) ?? only(free))?.containerPort ?? port.port ?? 0;
  const names = listed(ports.map(({ targetPort }) => String(targetPort)));
  return {
    summary: `the exported Service ${qualifiedName(service)} in ${cluster.name} has the targetPort ${names}, which none of its pods declares`,
    explanation: "Kubernetes leaves such a port out of the Endpoints, so calls to it fail although the pods are ready.",
    evidence: [
      evidence(cluster, service, "spec.ports[].targetPort", names, "a port that the pods declare, or a number"),
      pod &&
        evidence(
          cluster,
          pod,
          "spec.containers[].ports",
          declared.map(({ name = "", containerPort }) => `${name}:${String(containerPort)}`).join(","),
          `one named ${names}`,
        ),
    ].filter(present),
    fixes: [
      fix(
        "Give the Service a targetPort that exists",
        "Nothing: that port leads nowhere now.",
        ports.map((port) => setTargetPort({ cluster, service }, port, likely(port))),
        ports.map((port) => `That the pods listen on ${likely(port)}.`),
      ),
    ],
  };
}

const unroutable = mirrorFilter(
  ({ exported, exportedPods }) =>
    exported && (exported.spec.type === "ExternalName" || portsWithoutTarget(exported, exportedPods).length > 0),
);

export const remoteServiceUnroutable: ClusterRule = {
  scope: "cluster",
  code: "remote-service-unroutable",
  title: "Export leads to no port",
  reads: { source: ["Service"] },
  alsoReads: { target: ["Service", "Pod"] },
  check: ({ mirrors }) =>
    unroutable(withMembers(mirrors)).flatMap((mirror) => {
      const [home, { exported, exportedPods }] = [homeOf(mirror), mirror];
      if (!home || !exported) return [];
      const ports = portsWithoutTarget(exported, exportedPods);
      return {
        subject: subjectOf(home, exported),
        effect: leadsNowhere(exported, exportedPods) ? "breaks" : "degrades",
        places: [onMirror(mirror, "pods")],
        ...(exported.spec.type === "ExternalName" ? isAlias(home, exported) : lacksTarget(home, exported, ports)),
      };
    }),
};
