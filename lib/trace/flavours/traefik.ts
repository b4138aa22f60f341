// Traefik: its arguments give each entry point a port, and an IngressRouteTCP leads an entry point to a Service.
import type { ClusterView } from "../../cluster/view";
import { MASKED } from "../../model/container-words";
import type { ObjectOf } from "../../model/objects";
import type { LinkEnds } from "../dial/dial";
import { landingOf, serviceUpstream } from "../relays/landing";
import { endIn } from "../relays/processes";
import { imageName } from "../relays/programs";
import type { Alteration, Amendment, Flavour, RelayForward, Setting, Upstream } from "../relays/relay";
import { allowsCallers, WRONG_NAME } from "../relays/server-names";
import { asCode } from "../../text";

type IngressRoute = ObjectOf<"IngressRouteTCP">;

/** One item of an IngressRouteTCP's routes. */
interface Rule {
  cluster: ClusterView;
  object: IngressRoute;
  index: number;
  match: string;
  names: string[];
  services: IngressRoute["spec"]["routes"][number]["services"];
}

function settingOf({ cluster, object }: Rule, field: string, observed: string | undefined): Setting {
  return { cluster, object, field: `spec.${field}`, observed };
}

function alterationIn(ends: LinkEnds, rule: Rule): Alteration | undefined {
  const { object, index, match, names, services } = rule;
  const { tls } = object.spec;
  const alteration = (action: string, setting: Setting, expected: string, amendment: Amendment): Alteration => ({
    action,
    setting,
    correction: {
      expected,
      wording:
        expected === "absent"
          ? `remove ${asCode(setting.field)}`
          : `set ${asCode(setting.field)} to ${asCode(expected.replaceAll("`", '"'))}`,
      amendments: [amendment],
    },
  });
  if (tls ? !tls.passthrough : !names.includes("*")) {
    const change = tls
      ? { path: "/spec/tls/passthrough", from: tls.passthrough, to: true }
      : { path: "/spec/tls", to: { passthrough: true } };
    const action = tls ? "terminates TLS" : "has a server name rule and no TLS passthrough";
    return alteration(action, settingOf(rule, "tls.passthrough", tls?.passthrough?.toString()), "true", change);
  }
  if (!allowsCallers(ends, names)) {
    const to = `HostSNI(\`${ends.link.spec.gatewayIdentity ?? ""}\`)`;
    return alteration(WRONG_NAME, settingOf(rule, `routes[${index}].match`, match), to, {
      path: `/spec/routes/${index}/match`,
      from: match,
      to,
    });
  }
  const without = (action: string, option: "proxyProtocol" | "tls"): Alteration | undefined => {
    const from = services[0]?.[option];
    if (!from) return undefined;
    const setting = settingOf(rule, `routes[${index}].services[0].${option}`, JSON.stringify(from));
    return alteration(action, setting, "absent", { path: `/spec/routes/${index}/services/0/${option}`, from });
  };
  return without("sends a PROXY header", "proxyProtocol") ?? without("wraps the traffic in its own TLS", "tls");
}

function upstreamOf({ object, match, services }: Rule, crossesNamespaces: boolean): Upstream | string {
  const [service, ...others] = services;
  const { name, namespace } = object.metadata;
  if (match === MASKED) return `The rule of ${name} is more than a list of server names`;
  if (service?.port === undefined || others.length > 0) return `${name} does not point to exactly one Service`;
  if (service.serversTransport) return `${name} uses a ServersTransportTCP, which is not read`;
  if ((service.namespace ?? namespace) !== namespace && !crossesNamespaces)
    return `${name} points to another namespace, and no Traefik setting was found that allows that`;
  return serviceUpstream(service.namespace ?? namespace, service.name, service.port);
}

function forwardOf(ends: LinkEnds, rule: Rule, listen: number, crossesNamespaces: boolean): RelayForward {
  const {
    object,
    index,
    match,
    services: [service],
  } = rule;
  const path = `/spec/routes/${index}/services/0`;
  return {
    listen,
    to: upstreamOf(rule, crossesNamespaces),
    setting: settingOf(rule, `routes[${index}].services[0]`, service && `${service.name}:${service.port ?? ""}`),
    redirect: ({ service: { metadata }, port }) => ({
      expected: `${metadata.name}:${port}`,
      wording: `point the route to Service ${asCode(`${metadata.namespace}/${metadata.name}`)}, port ${port}`,
      amendments:
        metadata.namespace === (service?.namespace ?? object.metadata.namespace)
          ? [
              { path: `${path}/name`, from: service?.name, to: metadata.name },
              { path: `${path}/port`, from: service?.port, to: port },
            ]
          : undefined,
    }),
    alteration: match === MASKED ? undefined : alterationIn(ends, rule),
    needsSni: object.spec.tls !== undefined,
  };
}

function rulesIn(cluster: ClusterView): Rule[] {
  return cluster.all("IngressRouteTCP").flatMap((object) =>
    object.spec.routes.map(({ match, services }, index) => {
      const names = [...match.matchAll(/`([^`]+)`/g)].map(([, name = ""]) => name);
      return { cluster, object, index, match, names, services };
    }),
  );
}

export const traefik: Flavour = {
  behind: (ends, { cluster, host, podPort }) => {
    const container = host?.spec.containers.find((one) => /(?:^|-)traefik$/.test(imageName(one)));
    if (!host || !container) return undefined;
    const entry = endIn(host);
    const crosses = container.args.some((word) => /allowcrossnamespace(?:=true)?$/i.test(word));
    const rules = rulesIn(cluster);
    const ranked = container.args.flatMap((word) => {
      const [, name, port] = /^--entrypoints\.([\w-]+)\.address=.*:(\d+)(?:\/tcp)?$/i.exec(word) ?? [];
      if (name === undefined) return [];
      return rules.flatMap((rule) => {
        const { entryPoints } = rule.object.spec;
        const isNamed = entryPoints.some((one) => one.toLowerCase() === name.toLowerCase());
        if (!isNamed && entryPoints.length > 0) return [];
        const forward = forwardOf(ends, rule, Number(port), crosses);
        const [isAllowed, isOurs] = [allowsCallers(ends, rule.names), !!landingOf(ends, entry, forward.to, "traffic")];
        // Another application's route says nothing, unless it is bound to this port and would take our callers.
        if (!isOurs && !(isNamed && isAllowed)) return [];
        return [{ forward, rank: (isAllowed ? 0 : 4) + (isOurs ? 0 : 2) + (forward.alteration ? 1 : 0) }];
      });
    });
    return {
      product: "Traefik",
      entry,
      listen: podPort,
      forwards: ranked.toSorted((a, b) => a.rank - b.rank).map(({ forward }) => forward),
      // Its other providers can route a port too, so a port is never known to be closed.
      gap: cluster.hasRead("IngressRouteTCP")
        ? "No IngressRouteTCP was found for an entry point on this port"
        : "Traefik's IngressRouteTCPs were not read",
    };
  },
};
