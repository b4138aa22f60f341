import {
  describe,
  evidence,
  exportLabelsOf,
  fix,
  homeOf,
  inquiry,
  leadsNowhere,
  listed,
  mirrorFilter,
  only,
  onMirror,
  onPorts,
  type Place,
  portsWithoutTarget,
  portsWithUnlikelyTarget,
  present,
  PROXY_CONTAINER,
  qualifiedName,
  resolveService,
  selectedPods,
  setMetadata,
  setTargetPort,
  subjectOf,
  withMembers,
  type ClusterRule,
  type ClusterView,
  type Fault,
  type MirrorPath,
  type Service,
  type ServicePort,
} from "./kit";

type Reason = Pick<Fault, "summary" | "explanation" | "evidence" | "fixes">;

function isAlias(cluster: ClusterView, service: Service): Reason {
  const { externalName = "" } = service.spec;
  const real = resolveService(cluster, externalName, service.metadata.namespace);
  const marks = exportLabelsOf(service);
  const advice = real
    ? `Export ${qualifiedName(real)} in its place, and call that one's mirror.`
    : "Make it a ClusterIP Service with Endpoints of its own, or put a relay pod behind it.";
  return {
    summary: `the exported Service ${qualifiedName(service)} in ${cluster.name} is an ExternalName, which has no endpoint to call`,
    explanation:
      "An ExternalName is only a DNS record. Linkerd looks an export up by its Endpoints, so the mirror stays empty while the gateway is alive.",
    evidence: [evidence(cluster, service, "spec.type", `ExternalName (${externalName})`, "ClusterIP")],
    fixes: [
      real && Object.keys(marks).length > 0
        ? fix(`Export ${real.metadata.name} in its place`, `Callers must use the mirror of ${qualifiedName(real)}.`, [
            setMetadata(cluster, real, "labels", marks),
            setMetadata(cluster, service, "labels", Object.fromEntries(Object.keys(marks).map((key) => [key, null]))),
          ])
        : inquiry("Export a Service that has endpoints", [describe(cluster, advice, service)]),
    ],
  };
}

function lacksTarget(cluster: ClusterView, service: Service, ports: ServicePort[], isCertain: boolean): Reason {
  const [pod] = selectedPods(cluster, service);
  const declared =
    pod?.spec.containers.filter(({ name }) => name !== PROXY_CONTAINER).flatMap((container) => container.ports) ?? [];
  const free = declared.filter(
    ({ name, containerPort }) =>
      !service.spec.ports.some(({ targetPort, port }) => [name, containerPort].includes(targetPort ?? port)),
  );
  const likely = (port: ServicePort): number =>
    (declared.find(({ containerPort }) => containerPort === port.port) ?? (ports.length === 1 ? only(free) : undefined))
      ?.containerPort ??
    port.port ??
    0;
  const names = listed(ports.map(({ targetPort, port }) => String(targetPort ?? port)));
  return {
    summary: `the exported Service ${qualifiedName(service)} in ${cluster.name} has the targetPort ${names}, which none of its pods declares`,
    explanation: isCertain
      ? "Kubernetes leaves such a port out of the Endpoints, so calls to it fail although the pods are ready."
      : "The pods declare other ports, and do not probe this one. If they listen on it all the same, this is no fault: declare it, or confirm it with a real request.",
    evidence: [
      evidence(
        cluster,
        service,
        `spec.ports[${ports.length === 1 && ports[0] ? service.spec.ports.indexOf(ports[0]) : ""}].${ports.some(({ targetPort }) => targetPort !== undefined) ? "targetPort" : "port"}`,
        names,
        isCertain ? "a port that the pods declare, or a number" : "a port that the pods listen on",
      ),
      pod &&
        evidence(
          cluster,
          pod,
          "spec.containers[].ports",
          declared.map(({ name = "", containerPort }) => `${name}:${String(containerPort)}`).join(","),
          isCertain ? `one named ${names}` : `also ${names}`,
        ),
    ].filter(present),
    fixes: [
      !isCertain && ports.some((port) => !declared.some(({ containerPort }) => containerPort === likely(port)))
        ? inquiry("Find the port that the pods listen on", [
            describe(cluster, "Compare its target ports with the pods' ports.", service),
          ])
        : fix(
            "Give the Service a targetPort that exists",
            isCertain
              ? "Nothing: that port leads nowhere now."
              : "Every call to that port, from any cluster, goes to the new target port.",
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
const withUnlikelyTarget = mirrorFilter(
  ({ exported, exportedPods }) => exported && portsWithUnlikelyTarget(exported, exportedPods).length > 0,
);

function placeOf(mirror: MirrorPath, ports: ServicePort[]): Place {
  return onPorts(
    onMirror(mirror, "pods"),
    ports.map(({ port = 0 }) => port),
    "breaks",
  );
}

function certainFault(mirror: MirrorPath): Fault | undefined {
  const [home, { exported, exportedPods }] = [homeOf(mirror), mirror];
  if (!home || !exported) return undefined;
  const ports = portsWithoutTarget(exported, exportedPods);
  const isTotal = leadsNowhere(exported, exportedPods);
  return {
    subject: subjectOf(home, exported),
    effect: isTotal ? "breaks" : "degrades",
    places: [isTotal ? onMirror(mirror, "pods") : placeOf(mirror, ports)],
    ...(exported.spec.type === "ExternalName" ? isAlias(home, exported) : lacksTarget(home, exported, ports, true)),
  };
}

function suspectedFault(mirror: MirrorPath): Fault | undefined {
  const [home, { exported, exportedPods }] = [homeOf(mirror), mirror];
  if (!home || !exported || exported.spec.type === "ExternalName") return undefined;
  const ports = portsWithUnlikelyTarget(exported, exportedPods);
  return {
    subject: `${subjectOf(home, exported)}/undeclared`,
    title: "Target port is not declared",
    effect: "suspect",
    places: [placeOf(mirror, ports)],
    ...lacksTarget(home, exported, ports, false),
  };
}

export const remoteServiceUnroutable: ClusterRule = {
  scope: "cluster",
  code: "remote-service-unroutable",
  title: "Export leads to no port",
  reads: { source: ["Service"] },
  alsoReads: { target: ["Service", "Pod"] },
  check: ({ mirrors }) => {
    const all = withMembers(mirrors);
    return [...unroutable(all).map(certainFault), ...withUnlikelyTarget(all).map(suspectedFault)].filter(present);
  },
};
