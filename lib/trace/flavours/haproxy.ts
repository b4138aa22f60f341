// HAProxy's ingress controllers, which take TCP routes from a ConfigMap and from objects of the kind TCP.
import { present } from "../../collections";
import { tagOf } from "../../linkerd/version";
import type { Workload } from "../../linkerd/workloads";
import { HAPROXY_CLASS } from "../../model/foreign-keys";
import type { ObjectOf } from "../../model/objects";
import { serviceUpstream } from "../relays/landing";
import { endIn } from "../relays/processes";
import { awaitedHeader, tcpServices } from "../relays/tcp-services";
import type { Correction, Entrance, Flavour, RelayForward, Routes, Setting } from "../relays/relay";
import { asCode } from "../../text";

type TcpObject = ObjectOf<"TCP">;

const NOT_LISTED = "This port is not in any TCP services ConfigMap or TCP object that was read";

function forwardsIn(entrance: Entrance, object: TcpObject): RelayForward[] {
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
        setting(`frontend.binds[].${option}`, "true"),
        { expected: "false", wording: `remove ${asCode(option)} from the bind for port ${listen}` },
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
            wording: `point port ${listen} to Service ${asCode(metadata.name)}, port ${port}, from a TCP object in namespace ${asCode(metadata.namespace)}`,
            amendments:
              metadata.namespace === object.metadata.namespace
                ? [
                    { path: `/spec/${index}/service/name`, from: service.name, to: metadata.name },
                    { path: `/spec/${index}/service/port`, from: service.port, to: port },
                  ]
                : undefined,
          }),
          alteration: ssl ? { action: "terminates TLS", setting: sslSetting, correction: withoutSsl } : awaited,
        },
      ];
    }),
  );
}

/** From 3.1, a controller that has a class takes only the TCP objects of that class. */
function classFilterOf({ spec }: Workload): { className: string; takes: (object: TcpObject) => boolean } | undefined {
  const controller = spec.containers.find(({ image }) => image.includes("haproxy"));
  const className = controller?.args.map((word) => /^--ingress\.class=(.+)/.exec(word)?.[1]).find(present);
  const [major = Infinity, minor = 0] = (/^v?(\d+)\.(\d+)/.exec(tagOf(controller?.image) ?? "") ?? [])
    .slice(1)
    .map(Number);
  if (className === undefined || major < 3 || (major === 3 && minor < 1)) return undefined;
  const takesUnmarked = controller?.args.some((word) => /^--empty-ingress-class(=true)?$/.test(word)) ?? false;
  const takes = ({ metadata }: TcpObject): boolean => {
    const own = metadata.annotations?.[HAPROXY_CLASS];
    return own ? own === className : takesUnmarked;
  };
  return { className, takes };
}

function byClass({ cluster }: Entrance, object: TcpObject, className: string): Routes["opening"] {
  const { annotations } = object.metadata;
  const observed = annotations?.[HAPROXY_CLASS];
  return {
    setting: { cluster, object, field: `metadata.annotations["${HAPROXY_CLASS}"]`, observed },
    open: () => ({
      expected: className,
      wording: `set the annotation ${asCode(HAPROXY_CLASS)} to the controller's class, ${asCode(className)}`,
      annotation: { key: HAPROXY_CLASS, to: className },
    }),
  };
}

export const haproxy: Flavour = {
  behind: (_, entrance) => {
    const { cluster, host, podPort } = entrance;
    if (!host?.spec.containers.some(({ image }) => image.includes("haproxy"))) return undefined;
    const listed = tcpServices(entrance, host);
    // Any other HAProxy has a configuration file of its own, and reads no TCP objects.
    const isController =
      listed !== undefined || host.spec.containers.some(({ image }) => image.includes("kubernetes-ingress"));
    const filter = classFilterOf(host);
    const objects = isController ? cluster.all("TCP") : [];
    const declared = objects.filter((one) => filter?.takes(one) ?? true).flatMap((one) => forwardsIn(entrance, one));
    const skipped = objects.find(
      (one) => filter?.takes(one) === false && forwardsIn(entrance, one).some(({ listen }) => listen === podPort),
    );
    const unread = cluster.hasRead("TCP") ? undefined : "HAProxy's TCP objects were not read";
    return {
      product: "HAProxy",
      entry: endIn(host),
      listen: podPort,
      forwards: [...(listed?.forwards ?? []), ...declared],
      gap: listed ? (listed.gap ?? unread) : skipped ? undefined : NOT_LISTED,
      opening: filter && skipped ? byClass(entrance, skipped, filter.className) : listed?.opening,
    };
  },
};
