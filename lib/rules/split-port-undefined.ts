import {
  addServicePorts,
  apexOf,
  asCode,
  backendField,
  calledPorts,
  describe,
  edgeRoutesInto,
  evidence,
  fix,
  homeOf,
  ingressesInto,
  ingressPortsOf,
  inquiry,
  isService,
  listed,
  mirrorsByService,
  onCallsTo,
  only,
  onSplitCalls,
  percent,
  portList,
  ROUTE_KINDS,
  setIngressPort,
  setRoutePort,
  splitsOf,
  splitSubject,
  subjectOf,
  takesAllCalls,
  tcpPortNumbers,
  tcpPorts,
  unique,
  type ClusterObject,
  type ClusterRule,
  type Edit,
  type Fault,
  type Fix,
  type MirrorPath,
  type ServicePort,
  type Split,
  type SplitBackend,
} from "./kit";

const FIX_TITLE = "Use a port that the mirror has";

/** The mirror's port that serves what callers ask for: by its name, by the pods' port, or as the only one. */
function meantPort(split: Split, { service }: MirrorPath, dialled: number): ServicePort | undefined {
  const [ports, called] = [tcpPorts(service), only(calledPorts(split))];
  return (
    ports.find(({ name }) => name !== undefined && name === called?.name) ??
    ports.find(({ port }) => port === called?.targetPort) ??
    ports.find(({ targetPort }) => targetPort === dialled) ??
    only(ports)
  );
}

function fixFor(split: Split, backend: SplitBackend, mirror: MirrorPath, dialled: number): Fix {
  const { cluster, object } = split;
  const [meant, home] = [meantPort(split, mirror, dialled), homeOf(mirror)];
  if (meant?.port !== undefined && split.parent) {
    const edit = setRoutePort(split, backend.pointer, dialled, meant.port);
    return fix(FIX_TITLE, "None. Those calls fail now.", [edit], [`Port ${meant.port} is the intended port.`]);
  }
  if (meant?.port === undefined || !home || !mirror.exported)
    return inquiry(FIX_TITLE, [describe(cluster, `Choose from ${portList(tcpPortNumbers(mirror.service))}.`, object)]);
  return fix(
    `Add port ${dialled} to the exported Service`,
    "None. The Service's other ports do not change. The mirror copies the new port.",
    [
      addServicePorts({ cluster: home, service: mirror.exported }, [
        { port: dialled, targetPort: meant.targetPort ?? meant.port },
      ]),
    ],
    [`Port ${dialled} should have the same target as port ${meant.port}.`],
  );
}

function faultOf(split: Split, backend: SplitBackend, mirror: MirrorPath): Fault | undefined {
  const { cluster, object, apex } = split;
  const has = tcpPortNumbers(mirror.service);
  const wanted = backend.port === undefined ? calledPorts(split).map(({ port = 0 }) => port) : [backend.port];
  const [dialled] = wanted;
  // A Service often has a port, such as one for metrics, that nobody calls through the split.
  if (dialled === undefined || has.length === 0 || wanted.some((port) => has.includes(port))) return undefined;
  const field = backendField(backend, split.parent ? "port" : backend.naming[0]);
  const isOnMirror = apexOf(split) === mirror.service;
  const isTotal = isOnMirror && backend.share === 1 && takesAllCalls(split);
  return {
    subject: `${splitSubject(split)}/${backend.name}`,
    effect: isTotal ? "breaks" : backend.share > 0 ? "degrades" : "risk",
    places: [isTotal ? onCallsTo(mirror, "mirror") : onSplitCalls(split, mirror, backend.share === 1)],
    summary: `${object.kind} ${asCode(object.metadata.name)} sends calls to ${portList(wanted)} of ${asCode(backend.name)}. The mirror has only ${portList(has)}.`,
    explanation:
      "Linkerd accepts the split, but finds no endpoint for that port. " +
      (backend.share > 0
        ? `Up to ${percent(backend.share)} of calls to ${asCode(apex.name)} fail.${isOnMirror ? "" : " Calls to the mirror's own name are not affected."}`
        : "Calls will fail when this backend gets a weight."),
    evidence: [
      evidence(cluster, object, field, split.parent ? backend.port : backend.naming[1], `port ${listed(has)}`),
      evidence(cluster, mirror.service, "spec.ports[].port", has.join(","), `also ${listed(wanted)}`),
    ],
    fixes: [fixFor(split, backend, mirror, dialled)],
  };
}

/** `moveTo` puts a port of the mirror in the place of the missing one. */
function faultAtEdge(
  mirror: MirrorPath,
  object: ClusterObject,
  field: string,
  named: number | string,
  moveTo: (port: number) => Edit,
): Fault {
  const { source, service } = mirror;
  const [ports, has] = [tcpPorts(service), tcpPortNumbers(service)];
  const meant = (ports.find(({ targetPort }) => targetPort === named) ?? only(ports))?.port;
  return {
    subject: `${subjectOf(source, object)}/${object.kind}/${service.metadata.name}/${named}`,
    title: "Route uses a port that the mirror lacks",
    // A caller that was named may not come this way.
    effect: mirror.namedCaller.length > 0 ? "risk" : "degrades",
    places: [onCallsTo(mirror, "mirror")],
    summary: `${object.kind} ${asCode(object.metadata.name)} sends calls to port ${typeof named === "string" ? asCode(named) : named} of ${asCode(service.metadata.name)}. The mirror has only ${portList(has)}.`,
    explanation: `Calls through this ${object.kind} fail. Calls to the mirror's own name are not affected.`,
    evidence: [
      evidence(source, object, field, named, listed(has)),
      evidence(source, service, "spec.ports[].port", has.join(","), `also ${named}`),
    ],
    fixes: [
      meant === undefined
        ? inquiry(FIX_TITLE, [describe(source, `Choose from ${portList(has)}.`, object)])
        : fix(FIX_TITLE, "None. Those calls fail now.", [moveTo(meant)], [`Port ${meant} is the intended port.`]),
    ],
  };
}

/** Of the Gateways' routes and the Ingresses that lead to a mirror. */
function faultsAtEdge(mirror: MirrorPath): Fault[] {
  const { source: cluster, service } = mirror;
  const lacks = (named: number | string): boolean =>
    service.spec.ports.length > 0 && !service.spec.ports.some(({ name, port }) => named === name || named === port);
  const ofRoutes = unique(edgeRoutesInto(cluster, service).map(({ route }) => route)).flatMap((object) =>
    object.spec.rules.flatMap(({ backendRefs }, rule) =>
      backendRefs.flatMap((backend, index) => {
        const { namespace = object.metadata.namespace, name, port, weight } = backend;
        const isOwn = isService(backend, "Service") && cluster.get("Service", namespace, name) === service;
        if (!isOwn || weight === 0 || port === undefined || !lacks(port)) return [];
        const pointer = `/spec/rules/${rule}/backendRefs/${index}`;
        return faultAtEdge(mirror, object, `spec.rules[${rule}].backendRefs[${index}].port`, port, (to) =>
          setRoutePort({ cluster, object }, pointer, port, to),
        );
      }),
    ),
  );
  const ofIngresses = ingressesInto(cluster, service).flatMap((ingress) => {
    const named = ingressPortsOf(ingress, service).find(lacks);
    return named === undefined
      ? []
      : faultAtEdge(mirror, ingress, "service.port", named, (to) =>
          setIngressPort(cluster, ingress, service, undefined, to),
        );
  });
  return [...ofRoutes, ...ofIngresses];
}

export const splitPortUndefined: ClusterRule = {
  scope: "cluster",
  code: "split-port-undefined",
  title: "Split uses a port that the mirror lacks",
  reads: { source: ["Service"] },
  alsoReads: { source: [...ROUTE_KINDS, "ConfigMap", "Ingress", "Pod"] },
  showsInCalls: "never",
  check: ({ cluster, mirrors }) => [
    ...splitsOf(cluster).flatMap((split) =>
      [...split.backends, ...split.standbys].flatMap((backend) => {
        const mirror = mirrorsByService(mirrors).get(backend.service);
        return (mirror && faultOf(split, backend, mirror)) ?? [];
      }),
    ),
    ...mirrors.flatMap(faultsAtEdge),
  ],
};
