import {
  agreeing,
  annotationField,
  asCode,
  capitalized,
  defaultOpaquePorts,
  describe,
  evidence,
  fix,
  homeLabel,
  inquiry,
  listHasPort,
  memoize,
  mirrorFilter,
  onMirror,
  onPorts,
  OPAQUE_PORTS,
  portList,
  present,
  setMetadata,
  splitList,
  targetPortOf,
  tcpPorts,
  unique,
  usesGatewayPath,
  type ClusterView,
  type LinkRule,
  type MirrorEnds,
  type MirrorPath,
  type Service,
  type ServicePort,
} from "./kit";

/** Protocols in which the server speaks first, as a word in a port's name or appProtocol. */
const SERVER_FIRST = /(?:^|[-/])(mysql|mariadb|galera|smtp|submission|ftp|sftp|ssh|nats|pop3|imap|vnc)(?:$|-)/;
const SERVER_FIRST_PORTS = [21, 22, 25, 110, 143, 587, 3306, 4222];
const HTTP = /http|grpc|h2c|metrics|monitor|exporter|web|\bws\b/;
/** What a server offers over HTTP beside its own protocol, as in `smtp-ui`. */
const SIDE_DOOR =
  /\b(?:g?ui|api|rest|admin|console|dashboard|manage(?:r|ment)|mgmt|health\w*|stat(?:s|us)|prom\w*|debug|pprof|wss)\b/;

function isMarked({ metadata }: Service, { name, port = 0, appProtocol }: ServicePort): boolean {
  const marked = metadata.annotations?.[OPAQUE_PORTS];
  return listHasPort(marked, port) || splitList(marked).includes(name ?? "") || appProtocol === "linkerd.io/opaque";
}

/** The protocol that a port's name and appProtocol tell of: `http`, or one whose server speaks first. */
const protocolOf = memoize(({ name, appProtocol }: ServicePort): string | undefined => {
  const words = [name, appProtocol].filter(present).map((word) => word.toLowerCase());
  if (words.some((word) => HTTP.test(word) || SIDE_DOOR.test(word))) return "http";
  return words.map((word) => SERVER_FIRST.exec(word)?.[1]).find(present);
});

/** Why a port looks as if its server speaks first. */
function signOf({ exported, exportedPods: [pod] }: MirrorEnds, port: ServicePort): string | undefined {
  const protocol = protocolOf(port);
  if (protocol) return protocol === "http" ? undefined : `is named for ${asCode(protocol)}`;
  const own = exported?.spec.ports.find((one) => one.port === port.port) ?? port;
  const podPort = targetPortOf(own, pod?.spec) ?? 0;
  if ([port.port, podPort].some((number) => SERVER_FIRST_PORTS.includes(number ?? 0)))
    return "is a usual port of a server-speaks-first protocol";
  return listHasPort(pod?.metadata.annotations?.[OPAQUE_PORTS], podPort) ? "is opaque on the pods" : undefined;
}

/** On a flat network the pods' own marks count, as they do within a cluster. */
const withSigns = mirrorFilter(
  (ends) => usesGatewayPath(ends) && tcpPorts(ends.service).some((port) => signOf(ends, port)),
);

function isOpaque(cluster: ClusterView, { service, exported }: MirrorPath, port: ServicePort): boolean {
  const isDefault =
    service.metadata.annotations?.[OPAQUE_PORTS] === undefined &&
    listHasPort(defaultOpaquePorts(cluster), port.port ?? 0);
  return isDefault || isMarked(service, port) || (!!exported && isMarked(exported, port));
}

export const opaquePortUnmarked: LinkRule = {
  scope: "link",
  code: "opaque-port-unmarked",
  title: "Port is not marked opaque",
  reads: { source: ["Service"] },
  alsoReads: { source: ["ConfigMap"] },
  couldFail: "no mirror",
  check: ({ source, target, mirrors }) =>
    withSigns(mirrors).flatMap((mirror) => {
      const { service, exported, exportName, ends } = mirror;
      const ports = tcpPorts(service).filter((port) => signOf(ends, port) && !isOpaque(source, mirror, port));
      if (!ports[0]) return [];
      const numbers = ports.map(({ port }) => String(port));
      const [cluster, holder] = target && exported ? [target, exported] : [source, service];
      const marked = holder.metadata.annotations?.[OPAQUE_PORTS];
      // An annotation takes the place of the default list.
      const byDefault = tcpPorts(holder).filter(
        ({ port = 0 }) => marked === undefined && listHasPort(defaultOpaquePorts(cluster), port),
      );
      const wanted = unique([...splitList(marked), ...byDefault.map(({ port }) => String(port)), ...numbers]).join(",");
      const title = "Mark the port opaque on the exported Service";
      const name = `${service.metadata.namespace}/${exportName.name}`;
      return {
        subject: `${homeLabel(mirror)}/${name}`,
        effect: "risk",
        places: [onPorts(onMirror(mirror, "mirror"), numbers.map(Number), "risk")],
        summary: `${capitalized(portList(numbers))} of ${asCode(name)} ${agreeing(numbers, "is", "are")} not marked opaque. ${agreeing(numbers, "The port", `Port ${numbers[0] ?? ""}`)} ${signOf(ends, ports[0]) ?? ""}.`,
        explanation:
          "To detect the protocol, a caller's proxy waits up to 10 s for the caller's first bytes. If the server speaks first, each connection stalls that long. Ignore this if the client speaks first.",
        evidence: [evidence(cluster, holder, annotationField(OPAQUE_PORTS), marked, wanted)],
        fixes: [
          holder === exported
            ? fix(title, "The port gets TCP metrics only. The mirror copies the annotation.", [
                setMetadata(cluster, holder, "annotations", { [OPAQUE_PORTS]: wanted }),
                { notes: ["The Service's pods need the same annotation, with their own port number."] },
              ])
            : inquiry(title, [
                describe(
                  source,
                  `In ${asCode(homeLabel(mirror))}, annotate ${asCode(name)} with ${asCode(`${OPAQUE_PORTS}=${wanted}`)}.`,
                  service,
                ),
              ]),
        ],
      };
    }),
};
