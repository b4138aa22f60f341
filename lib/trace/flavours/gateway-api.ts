// The Gateway API: a Gateway's listener holds the port, and a TCPRoute or TLSRoute leads it to a Service.
import { exposedServices, publishedAddresses } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import { present } from "../../collections";
import type { ObjectOf } from "../../model/objects";
import { canonicalHost } from "../../net/ip";
import { namesOf } from "../dial/addresses";
import type { Dial, LinkEnds } from "../dial/dial";
import { landingOf, serviceUpstream } from "../relays/landing";
import type { Alteration, Entrance, Flavour, Relay, RelayEnd, RelayForward, Upstream } from "../relays/relay";
import { allowsCallers, WRONG_NAME } from "../relays/server-names";
import { asCode } from "../../text";

type GatewayObject = ObjectOf<"Gateway">;
type RouteObject = ObjectOf<"TCPRoute" | "TLSRoute" | "HTTPRoute">;
type Parent = Pick<RouteObject["spec"]["parentRefs"][number], "kind" | "namespace" | "name">;

interface Attachment {
  cluster: ClusterView;
  gateway: GatewayObject;
  listener: GatewayObject["spec"]["listeners"][number];
  route: RouteObject;
}

function isParent(gateway: GatewayObject, route: RouteObject, { kind = "Gateway", namespace, name }: Parent): boolean {
  return (
    kind === "Gateway" &&
    name === gateway.metadata.name &&
    (namespace ?? route.metadata.namespace) === gateway.metadata.namespace
  );
}

const ROUTE_KINDS: Record<string, RouteObject["kind"][] | undefined> = {
  TCP: ["TCPRoute"],
  TLS: ["TLSRoute", "TCPRoute"],
  HTTP: ["HTTPRoute"],
  HTTPS: ["HTTPRoute"],
};

function attachments(cluster: ClusterView, gateway: GatewayObject): Attachment[] {
  return gateway.spec.listeners.flatMap((listener) => {
    const { protocol = "", allowedRoutes } = listener;
    const isOpen = (allowedRoutes.namespaces.from ?? "Same") !== "Same";
    const attaches = (route: RouteObject): boolean =>
      (isOpen || route.metadata.namespace === gateway.metadata.namespace) &&
      route.spec.parentRefs.some(
        (parent) =>
          isParent(gateway, route, parent) &&
          (parent.sectionName ?? listener.name) === listener.name &&
          (parent.port ?? listener.port) === listener.port,
      );
    const kinds = Object.hasOwn(ROUTE_KINDS, protocol) ? ROUTE_KINDS[protocol] : undefined;
    const routes = kinds?.flatMap((kind) => cluster.all(kind)) ?? [];
    return routes.filter(attaches).map((route) => ({ cluster, gateway, listener, route }));
  });
}

function upstreamOf({ gateway, route }: Attachment): Upstream | string {
  const { name, namespace } = route.metadata;
  const [backend, ...others] = route.spec.rules.flatMap(({ backendRefs }) => backendRefs);
  if (backend?.port === undefined || others.length > 0 || (backend.kind ?? "Service") !== "Service")
    return `${name} does not point to exactly one Service`;
  const parents = route.status?.parents ?? [];
  const conditions = parents
    .filter(({ parentRef }) => isParent(gateway, route, parentRef))
    .flatMap((one) => one.conditions);
  // A missing backend or a wrong host name is judged from the objects, which say what to change.
  const refusal = conditions.find(
    ({ type, status, reason = "" }) =>
      ["Accepted", "ResolvedRefs"].includes(type) &&
      status === "False" &&
      !["BackendNotFound", "NoMatchingListenerHostname"].includes(reason),
  );
  if (refusal) return `The Gateway does not use ${name}: ${refusal.reason ?? refusal.type}`;
  if ((backend.namespace ?? namespace) !== namespace && conditions.length === 0 && route.kind !== "HTTPRoute")
    return `${name} points to another namespace, and no status shows that a ReferenceGrant allows that`;
  return serviceUpstream(backend.namespace ?? namespace, backend.name, backend.port);
}

function nameAlteration(ends: LinkEnds, { cluster, gateway, listener, route }: Attachment): Alteration | undefined {
  if (listener.protocol !== "TLS") return undefined;
  const expected = ends.link.spec.gatewayIdentity ?? "";
  const { hostnames } = route.spec;
  if (listener.hostname && !allowsCallers(ends, [listener.hostname])) {
    return {
      action: WRONG_NAME,
      setting: {
        cluster,
        object: gateway,
        field: `spec.listeners[${listener.name}].hostname`,
        observed: listener.hostname,
      },
      correction: {
        expected,
        wording: `give ${asCode(route.metadata.name)} a listener and a host name for ${asCode(expected)}`,
      },
    };
  }
  if (allowsCallers(ends, hostnames)) return undefined;
  return {
    action: WRONG_NAME,
    setting: { cluster, object: route, field: "spec.hostnames", observed: hostnames.join(",") },
    correction: {
      expected,
      wording: `add the host name ${asCode(expected)}`,
      amendments: [{ path: `/spec/hostnames/${hostnames.length}`, to: expected }],
    },
  };
}

/** Other routes may need the listener as it is, so it is not patched. */
function modeAlteration({ cluster, gateway, listener: { name, protocol, tls } }: Attachment): Alteration | undefined {
  if (protocol === "TCP" || (protocol === "TLS" && tls?.mode === "Passthrough")) return undefined;
  const [action, field, observed, expected] =
    protocol === "TLS"
      ? ["terminates TLS", "tls.mode", tls?.mode ?? "absent (default: Terminate)", "Passthrough"]
      : ["forwards the traffic as HTTP", "protocol", protocol, "TCP"];
  return {
    action,
    setting: { cluster, object: gateway, field: `spec.listeners[${name}].${field}`, observed },
    correction: {
      expected,
      wording: `give listener ${asCode(name)} the protocol \`TCP\` and a TCPRoute, or the TLS mode \`Passthrough\` and a TLSRoute`,
    },
  };
}

function forwardOf(ends: LinkEnds, attachment: Attachment): RelayForward {
  const { cluster, listener, route } = attachment;
  const backend = route.spec.rules[0]?.backendRefs[0];
  const path = "/spec/rules/0/backendRefs/0";
  return {
    listen: listener.port,
    to: upstreamOf(attachment),
    setting: {
      cluster,
      object: route,
      field: "spec.rules[0].backendRefs[0]",
      observed: backend && `${backend.name}:${backend.port ?? ""}`,
    },
    redirect: ({ service: { metadata }, port }) => ({
      expected: `${metadata.name}:${port}`,
      wording: `point the route to Service ${asCode(`${metadata.namespace}/${metadata.name}`)}, port ${port}`,
      amendments:
        backend && metadata.namespace === (backend.namespace ?? route.metadata.namespace)
          ? [
              { path: `${path}/name`, from: backend.name, to: metadata.name },
              { path: `${path}/port`, from: backend.port, to: port },
            ]
          : undefined,
    }),
    alteration: modeAlteration(attachment) ?? nameAlteration(ends, attachment),
    needsSni: listener.protocol === "TLS",
  };
}

function relayOf(
  ends: LinkEnds,
  entry: RelayEnd & { cluster: ClusterView },
  gateway: GatewayObject,
  listen: number | undefined,
): Relay {
  const { cluster } = entry;
  const forwards = attachments(cluster, gateway)
    .map((attachment) => forwardOf(ends, attachment))
    .map((forward) => ({ forward, isOurs: landingOf(ends, entry, forward.to, "traffic") !== undefined }))
    // Another application's route is of interest only if it would take our callers.
    .filter(({ forward, isOurs }) => isOurs || !forward.alteration)
    .toSorted(
      (a, b) => Number(!!a.forward.alteration) - Number(!!b.forward.alteration) || Number(b.isOurs) - Number(a.isOurs),
    )
    .map(({ forward }) => forward);
  const listeners = gateway.spec.listeners.filter(({ port }) => port === listen);
  // A port that this Gateway has no listener for may come from a ListenerSet, which is not read.
  const isBare =
    listeners.length > 0 &&
    listeners.every(({ name }) =>
      gateway.status.listeners.some((one) => one.name === name && one.attachedRoutes === 0),
    );
  return {
    product: "Gateway API",
    entry: { ...entry, object: gateway },
    listen,
    forwards,
    gap: isBare ? undefined : "No TCPRoute or TLSRoute that was read accepts callers on this port",
    opening: {
      setting: {
        cluster,
        object: gateway,
        field: "spec.listeners[].port",
        observed:
          forwards.length > 0 ? `with a route: ${forwards.map((one) => one.listen).join(",")}` : "none with a route",
      },
      open: (port, to) => ({
        expected: `also ${port}`,
        wording: `give a TCP listener on port ${port} a TCPRoute to Service ${asCode(`${to.service.metadata.namespace}/${to.service.metadata.name}`)}, port ${to.port}`,
      }),
    },
  };
}

function gatewaysAt(cluster: ClusterView, dial: Dial): GatewayObject[] {
  return cluster
    .all("Gateway")
    .filter(({ status }) => status.addresses.some(({ value }) => namesOf(dial).includes(canonicalHost(value))));
}

/** The labels by which an implementation's pods name their Gateway. */
function ownerOf({ host }: Entrance): { namespace: string; name: string } | undefined {
  const labels = host?.labels ?? {};
  const name = labels["gateway.networking.k8s.io/gateway-name"] ?? labels["gateway.envoyproxy.io/owning-gateway-name"];
  const namespace = labels["gateway.envoyproxy.io/owning-gateway-namespace"] ?? host?.workload.namespace;
  return name && namespace ? { namespace, name } : undefined;
}

/** Gateways can share an address. */
function bestOf(relays: Relay[]): Relay | undefined {
  return (
    relays.find(({ forwards, listen }) => forwards.some((one) => one.listen === listen)) ??
    relays.find(({ gap }) => gap) ??
    relays[0]
  );
}

export const gatewayApi: Flavour = {
  behind: (ends, entrance, dial) => {
    const { cluster, host, front, podPort } = entrance;
    const owner = ownerOf(entrance);
    const owned = owner && cluster.get("Gateway", owner.namespace, owner.name);
    if (owner && !owned && host) {
      const entry = { cluster, object: host.workload, host };
      return {
        product: "Gateway API",
        entry,
        listen: podPort,
        forwards: [],
        gap: `Gateway ${owner.name} was not read`,
      };
    }
    // Most implementations publish a listener on its own number. Traefik's listeners have the pod's.
    const ports = [front?.port?.port ?? dial.port, podPort].filter(present);
    const portOn = ({ spec }: GatewayObject): number | undefined =>
      ports.find((port) => spec.listeners.some((one) => one.port === port));
    // Another Service may share the Gateway's address.
    const gateways = owned ? [owned] : gatewaysAt(cluster, dial).filter((one) => entrance.isShut ?? portOn(one));
    return bestOf(gateways.map((one) => relayOf(ends, { cluster, host }, one, portOn(one) ?? ports[0])));
  },
  at: (ends, dial) => {
    const cluster = ends.target;
    if (!cluster) return undefined;
    const hasService = exposedServices(cluster).some((one) =>
      publishedAddresses(one).some((address) => namesOf(dial).includes(address)),
    );
    return hasService
      ? undefined
      : bestOf(gatewaysAt(cluster, dial).map((one) => relayOf(ends, { cluster }, one, dial.port)));
  },
};
