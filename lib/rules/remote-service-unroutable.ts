import {
  asCode,
  describe,
  evidence,
  exportLabelsOf,
  fix,
  homeOf,
  inquiry,
  leadsNowhere,
  listed,
  listedAsCode,
  mirrorFilter,
  only,
  onMirror,
  onPorts,
  type Place,
  portList,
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
    ? `Export ${asCode(qualifiedName(real))} instead, and call its mirror.`
    : "Make the export a ClusterIP Service with its own Endpoints, or put a relay pod behind it.";
  return {
    summary: `Exported Service ${asCode(qualifiedName(service))} in ${asCode(cluster.name)} is an ExternalName, so it has no endpoints.`,
    explanation:
      "An ExternalName is only a DNS record. Linkerd finds an export through its Endpoints, so the mirror stays empty even though the gateway is alive.",
    evidence: [evidence(cluster, service, "spec.type", `ExternalName (${externalName})`, "ClusterIP")],
    fixes: [
      real && Object.keys(marks).length > 0
        ? fix(
            `Export ${asCode(real.metadata.name)} instead`,
            `Callers must use the mirror of ${asCode(qualifiedName(real))}.`,
            [
              setMetadata(cluster, real, "labels", marks),
              setMetadata(cluster, service, "labels", Object.fromEntries(Object.keys(marks).map((key) => [key, null]))),
            ],
          )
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
  const targets = ports.map(({ targetPort, port }) => String(targetPort ?? port));
  const names = listed(targets);
  return {
    summary: `Exported Service ${asCode(qualifiedName(service))} in ${asCode(cluster.name)} sends ${portList(ports.map(({ port = 0 }) => port))} to \`targetPort\` ${listedAsCode(targets)}, which no pod declares.`,
    explanation: isCertain
      ? "Kubernetes leaves that port out of the Endpoints, so calls to the port fail even though the pods are ready."
      : "The pods declare other ports, and have no probe on this port. Ignore this if the pods do listen there. To clear the finding, declare the port or confirm it with a real request.",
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
            describe(cluster, "Compare the Service's `targetPort` values with the pods' ports.", service),
          ])
        : fix(
            "Give the Service a `targetPort` that exists",
            isCertain
              ? "None. That port does not work now."
              : "Every call to that port, from any cluster, goes to the new `targetPort`.",
            ports.map((port) => setTargetPort({ cluster, service }, port, likely(port))),
            ports.map((port) => `The pods listen on port ${likely(port)}.`),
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
  title: "Export has no target port",
  reads: { source: ["Service"] },
  alsoReads: { target: ["Service", "Pod"] },
  check: ({ mirrors }) => {
    const all = withMembers(mirrors);
    return [...unroutable(all).map(certainFault), ...withUnlikelyTarget(all).map(suspectedFault)].filter(present);
  },
};
