// HAProxy's ingress controllers, which take TCP routes from a ConfigMap and from objects of the kind TCP.
import type { ObjectOf } from "../../model/objects";
import { serviceUpstream } from "../relays/landing";
import { endIn } from "../relays/processes";
import { awaitedHeader, tcpServices } from "../relays/tcp-services";
import type { Correction, Entrance, Flavour, RelayForward, Setting } from "../relays/relay";

function forwardsIn(entrance: Entrance, object: ObjectOf<"TCP">): RelayForward[] {
  return object.spec.flatMap(({ frontend, service }, index) =>
    frontend.binds.flatMap(({ port: listen, ssl, accept_proxy }): RelayForward[] => {
      if (listen === undefined || service.port === undefined) return [];
      const setting = (field: string, observed: string): Setting => ({
        cluster: entrance.cluster,
        object,
        field: `spec[${index}].${field}`,
        observed,
      });
      const drop = (option: string): [Setting, Correction] => [
        setting(`frontend.binds ${option}`, "true"),
        { expected: "false", wording: `take ${option} out of the bind for port ${listen}` },
      ];
      const [sslSetting, withoutSsl] = drop("ssl");
      const awaited = accept_proxy ? awaitedHeader(entrance, ...drop("accept_proxy")) : undefined;
      return [
        {
          listen,
          to: serviceUpstream(object.metadata.namespace, service.name, service.port),
          setting: setting("service", `${service.name}:${service.port}`),
          redirect: ({ service: { metadata }, port }) => ({
            expected: `${metadata.name}:${port}`,
            wording: `lead port ${listen} to the Service ${metadata.name}, port ${port}, from a TCP object in ${metadata.namespace}`,
            amendments:
              metadata.namespace === object.metadata.namespace
                ? [
                    { path: `/spec/${index}/service/name`, from: service.name, to: metadata.name },
                    { path: `/spec/${index}/service/port`, from: service.port, to: port },
                  ]
                : undefined,
          }),
          alteration: ssl ? { action: "ends TLS", setting: sslSetting, correction: withoutSsl } : awaited,
        },
      ];
    }),
  );
}

export const haproxy: Flavour = {
  behind: (_, entrance) => {
    const { cluster, host, podPort } = entrance;
    if (!host?.spec.containers.some(({ image }) => image.includes("haproxy"))) return undefined;
    const listed = tcpServices(entrance, host);
    // Any other HAProxy has a configuration file of its own, and reads no TCP objects.
    const isController =
      listed !== undefined || host.spec.containers.some(({ image }) => image.includes("kubernetes-ingress"));
    const declared = isController ? cluster.all("TCP").flatMap((object) => forwardsIn(entrance, object)) : [];
    const unread = cluster.hasRead("TCP") ? undefined : "Its TCP objects were not read";
    return {
      product: "HAProxy",
      entry: endIn(host),
      listen: podPort,
      forwards: [...(listed?.forwards ?? []), ...declared],
      gap: listed ? (listed.gap ?? unread) : "No ConfigMap of TCP services or TCP object that was read has this port",
      opening: listed?.opening,
    };
  },
};
