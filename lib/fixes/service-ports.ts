import type { ClusterView } from "../cluster/view";
import { refOf, type Ingress, type Service, type ServicePort } from "../model/objects";
import { asCode } from "../text";
import { labelList } from "./naming";
import { ownerNotes } from "./ownership";
import { jsonPatch, type Edit, type PatchOperation } from "./steps";
import { portList } from "../cluster/wording";

interface PlacedService {
  cluster: ClusterView;
  service: Service;
}

export function addServicePorts(
  { cluster, service }: PlacedService,
  ports: { port: number; targetPort: number | string }[],
): Edit {
  const numbers = portList(ports.map(({ port }) => port));
  const count = service.spec.ports.length;
  // With more than one port, every port of a Service needs a name.
  const naming = service.spec.ports.flatMap(({ name, port }, index): PatchOperation[] =>
    name ? [] : [{ op: "add", path: `/spec/ports/${index}/name`, value: `port-${String(port)}` }],
  );
  const adding = ports.map((port): PatchOperation => ({
    op: "add",
    path: "/spec/ports/-",
    value: { name: `port-${port.port}`, ...port },
  }));
  const removing = ports.flatMap(({ port }): PatchOperation[] => [
    { op: "test", path: `/spec/ports/${count}/port`, value: port },
    { op: "remove", path: `/spec/ports/${count}` },
  ]);
  return {
    steps: [
      jsonPatch(cluster, `Add ${numbers} to Service ${asCode(service.metadata.name)}.`, service, [
        ...naming,
        ...adding,
      ]),
    ],
    undo: [jsonPatch(cluster, `Remove ${numbers}.`, service, removing)],
    notes: ownerNotes(cluster, refOf(service), `add ${numbers}`),
  };
}

export function setTargetPort({ cluster, service }: PlacedService, port: ServicePort, targetPort: number): Edit {
  const path = `/spec/ports/${service.spec.ports.indexOf(port)}`;
  const patchTo = (value: number | string | undefined): PatchOperation[] => [
    { op: "test", path: `${path}/port`, value: port.port },
    { op: "add", path: `${path}/targetPort`, value },
  ];
  const change = `set the \`targetPort\` of port ${String(port.port)} to ${targetPort}`;
  return {
    steps: [
      jsonPatch(cluster, `On Service ${asCode(service.metadata.name)}, ${change}.`, service, patchTo(targetPort)),
    ],
    undo: [jsonPatch(cluster, "Restore the `targetPort`.", service, patchTo(port.targetPort ?? port.port))],
    notes: ownerNotes(cluster, refOf(service), change),
  };
}

export function setSelector({ cluster, service }: PlacedService, selector: Record<string, string>): Edit {
  const patchTo = (value: object | undefined): PatchOperation[] => [{ op: "add", path: "/spec/selector", value }];
  const change = `set the selector to ${asCode(labelList(selector))}`;
  return {
    steps: [jsonPatch(cluster, `On Service ${asCode(service.metadata.name)}, ${change}.`, service, patchTo(selector))],
    undo: [jsonPatch(cluster, "Restore the selector.", service, patchTo(service.spec.selector))],
    notes: ownerNotes(cluster, refOf(service), change),
  };
}

/** Changes the backends of an Ingress that name `from`, or with none, a port that the Service lacks. */
export function setIngressPort(
  cluster: ClusterView,
  ingress: Ingress,
  service: Service,
  from: ServicePort | undefined,
  number: number,
): Edit {
  const { defaultBackend, rules } = ingress.spec;
  const backends = [
    { path: "/spec/defaultBackend", named: defaultBackend.service },
    ...rules.flatMap(({ http }, rule) =>
      http.paths.map(({ backend }, index) => ({
        path: `/spec/rules/${rule}/http/paths/${index}/backend`,
        named: backend.service,
      })),
    ),
  ].filter(
    ({ named }) =>
      named?.name === service.metadata.name &&
      service.spec.ports.find(({ name, port }) =>
        named.port.name ? name === named.port.name : port === named.port.number,
      ) === from,
  );
  const patchTo = (port?: object): PatchOperation[] =>
    backends.flatMap(({ path, named }) => [
      { op: "test", path: `${path}/service/name`, value: service.metadata.name },
      { op: "replace", path: `${path}/service/port`, value: port ?? named?.port },
    ]);
  const change = `use port ${number} of ${asCode(service.metadata.name)}`;
  return {
    steps: [
      jsonPatch(cluster, `In Ingress ${asCode(ingress.metadata.name)}, ${change}.`, ingress, patchTo({ number })),
    ],
    undo: [jsonPatch(cluster, "Restore the port.", ingress, patchTo())],
    notes: ownerNotes(cluster, refOf(ingress), change),
  };
}
