// What keeps a Service from leading to its own pods.
import { PROXY_CONTAINER } from "../model/linkerd-keys";
import type { Pod, Service, ServicePort } from "../model/objects";
import type { Container } from "../model/pod-spec";
import { containerPortsNamed, tcpPorts } from "./services";

/** The ports whose named target none of the Service's pods declares. A number needs no declaration. */
export function portsWithoutTarget(service: Service, pods: Pod[]): ServicePort[] {
  return tcpPorts(service).filter(({ targetPort }) => {
    if (typeof targetPort !== "string" || /^\d*$/.test(targetPort)) return false;
    return pods.length > 0 && pods.every(({ spec }) => containerPortsNamed(spec, targetPort).length === 0);
  });
}

/** Such a Service has no Endpoints however ready its pods are. */
export function leadsNowhere(service: Service, pods: Pod[]): boolean {
  const lost = portsWithoutTarget(service, pods).length;
  return service.spec.type === "ExternalName" || (lost > 0 && lost === tcpPorts(service).length);
}

function knownPortsOf({ ports, readinessProbe, livenessProbe, startupProbe }: Container): (number | undefined)[] {
  const probed = [readinessProbe, livenessProbe, startupProbe].map(
    (probe) => (probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc)?.port,
  );
  return [...ports.map(({ containerPort }) => containerPort), ...probed];
}

/**
 * The ports whose numbered target the pods neither declare nor probe, although they declare others. A pod may listen
 * there all the same. Many pods declare no port at all, which says nothing.
 */
export function portsWithUnlikelyTarget(service: Service, pods: Pod[]): ServicePort[] {
  const omits = ({ spec }: Pod, number: number): boolean => {
    const containers = [...spec.containers, ...spec.initContainers];
    // A sidecar's ports say nothing of an application that declares none.
    const declaresAny = !!spec.containers.find(({ name }) => name !== PROXY_CONTAINER)?.ports.length;
    return declaresAny && !containers.some((container) => knownPortsOf(container).includes(number));
  };
  return tcpPorts(service).filter(({ port, targetPort }) => {
    const number = Number(targetPort || port);
    return number > 0 && pods.length > 0 && pods.every((pod) => omits(pod, number));
  });
}
