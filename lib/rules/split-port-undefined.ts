import {
  addServicePorts,
  apexOf,
  backendField,
  describe,
  evidence,
  fix,
  homeOf,
  inquiry,
  listed,
  mirrorsByService,
  onCallsTo,
  only,
  percent,
  ROUTE_KINDS,
  setRoutePort,
  splitsOf,
  splitSubject,
  tcpPortNumbers,
  tcpPorts,
  type ClusterRule,
  type Fault,
  type Fix,
  type MirrorPath,
  type ServicePort,
  type Split,
  type SplitBackend,
} from "./kit";

/** The Service ports on which callers make the calls that a split takes. */
function calledPorts(split: Split): ServicePort[] {
  const apex = apexOf(split);
  return (apex ? tcpPorts(apex) : []).filter(({ port }) => port === (split.parent?.port ?? port));
}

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
  const title = "Name a port that the mirror has";
  if (meant?.port !== undefined && split.parent) {
    const edit = setRoutePort(split, backend.pointer, dialled, meant.port);
    return fix(title, "Nothing: those calls fail now.", [edit], [`That port ${meant.port} is the one meant.`]);
  }
  if (meant?.port === undefined || !home || !mirror.exported)
    return inquiry(title, [describe(cluster, `Choose among ${listed(tcpPortNumbers(mirror.service))}.`, object)]);
  return fix(
    `Add port ${dialled} to the exported Service`,
    "Nothing: its other ports stay as they are. The mirror copies the new one.",
    [
      addServicePorts({ cluster: home, service: mirror.exported }, [
        { port: dialled, targetPort: meant.targetPort ?? meant.port },
      ]),
    ],
    [`That it should lead where port ${meant.port} does.`],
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
  return {
    subject: `${splitSubject(split)}/${backend.name}`,
    effect: backend.share > 0 ? "degrades" : "risk",
    places: [onCallsTo(mirror, "mirror")],
    summary: `the ${object.kind} ${object.metadata.name} sends calls to port ${listed(wanted)} of ${backend.name}, which has only ${listed(has)}`,
    explanation:
      "Linkerd accepts the split, and finds no endpoint for that port. " +
      (backend.share > 0
        ? `${percent(backend.share)} of the calls to ${apex.name} fail. Calls to the mirror's own name are not affected.`
        : "Calls fail once this backend gets a weight."),
    evidence: [
      evidence(cluster, object, field, split.parent ? dialled : backend.naming[1], `port ${listed(has)}`),
      evidence(cluster, mirror.service, "spec.ports[].port", has.join(","), `also ${listed(wanted)}`),
    ],
    fixes: [fixFor(split, backend, mirror, dialled)],
  };
}

export const splitPortUndefined: ClusterRule = {
  scope: "cluster",
  code: "split-port-undefined",
  title: "Split names a port that the mirror lacks",
  reads: { source: ["Service"] },
  alsoReads: { source: [...ROUTE_KINDS, "ConfigMap", "Pod"] },
  check: ({ cluster, mirrors }) =>
    splitsOf(cluster).flatMap((split) =>
      [...split.backends, ...split.standbys].flatMap((backend) => {
        const mirror = mirrorsByService(mirrors).get(backend.service);
        return (mirror && faultOf(split, backend, mirror)) ?? [];
      }),
    ),
};
