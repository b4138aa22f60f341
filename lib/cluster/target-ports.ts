// What keeps a Service from leading to its own pods.
import type { Pod, Service, ServicePort } from "../model/objects";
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
