import {
  annotationField,
  asCode,
  AWS_BALANCER_TYPE,
  BALANCER_STREAM_ANNOTATION,
  evidence,
  fix,
  gatewayRoutes,
  groupBy,
  listed,
  onRoute,
  present,
  setMetadata,
  splitList,
  subjectOf,
  unique,
  type LinkRule,
  type Route,
  type Service,
  type ServicePort,
} from "./kit";

interface Alteration {
  key: string;
  does: "terminate TLS" | "speak HTTP" | "add a PROXY header";
  /** What the annotation should be. Null takes it away. */
  fixed: string | null;
}

const PROXY_ATTRIBUTE = /^(proxy_protocol_v2\.enabled=true|proxy-protocol)$/;
const OFF = /^(false|none|off|0|disabled?|)$/i;

function namesPort(list: string, { port, name }: ServicePort): boolean {
  return splitList(list).some((item) => [String(port), name, "*"].includes(item));
}

function alterationBy(key: string, value: string, all: [string, string][], port: ServicePort): Alteration | undefined {
  const other = (ending: RegExp): string | undefined => all.find(([name]) => ending.test(name))?.[1];
  const removing = (does: Alteration["does"]): Alteration => ({ key, does, fixed: null });
  if (/target-group-attributes$|enable-features$/.test(key)) {
    const kept = splitList(value).filter((item) => !PROXY_ATTRIBUTE.test(item));
    return kept.length < splitList(value).length
      ? { key, does: "add a PROXY header", fixed: kept.join(",") || null }
      : undefined;
  }
  if (/proxy-?protocol(-v[12])?$/.test(key)) {
    const isOn = /^\d{2,}(,|$)/.test(value) ? namesPort(value, port) : !OFF.test(value);
    return isOn ? removing("add a PROXY header") : undefined;
  }
  const passesThrough = /^true$/i.test(other(/pass-?through$/) ?? "");
  const tlsPorts = other(/(ssl|tls)-ports$/);
  if (key.endsWith("ssl-cert"))
    return value && namesPort(tlsPorts ?? "*", port) ? removing("terminate TLS") : undefined;
  // On AWS a list of ports does nothing without a certificate, which is judged above.
  if (/(ssl|tls)-ports$/.test(key))
    return !key.includes("aws") && !passesThrough && namesPort(value, port) ? removing("terminate TLS") : undefined;
  if (key.endsWith("protocol-http"))
    return /^true$/i.test(value) || namesPort(value, port) ? removing("speak HTTP") : undefined;
  if (/^(https|ssl|tls)$/i.test(value)) return passesThrough ? undefined : removing("terminate TLS");
  return /^http2?$/i.test(value) ? removing("speak HTTP") : undefined;
}

/** AWS applies a backend protocol only behind a certificate, which is judged itself, or as `http` on a Classic balancer. */
function isIgnoredByAws({ metadata, spec }: Service, key: string, value: string): boolean {
  const isNetworkBalancer = /nlb|external/.test(
    spec.loadBalancerClass ?? metadata.annotations?.[AWS_BALANCER_TYPE] ?? "",
  );
  return key.endsWith("aws-load-balancer-backend-protocol") && (value !== "http" || isNetworkBalancer);
}

function alterationsOf(service: Service, port: ServicePort): Alteration[] {
  const all = Object.entries(service.metadata.annotations ?? {}).filter(
    ([key, value]) =>
      BALANCER_STREAM_ANNOTATION.test(key) && !/health|probe|monitor/.test(key) && !isIgnoredByAws(service, key, value),
  );
  return all.map(([key, value]) => alterationBy(key, value, all, port)).filter(present);
}

function alterationsOn({ lane, arrival }: Route): Alteration[] {
  const port = lane !== "api" && arrival?.kind === "loadbalancer" ? arrival.gateway.ports[lane] : undefined;
  return arrival && port ? alterationsOf(arrival.gateway.service, port) : [];
}

export const balancerAltersStream: LinkRule = {
  scope: "link",
  code: "balancer-alters-stream",
  title: "Load balancer does not pass raw TCP",
  reads: { source: [], target: ["Service"] },
  couldFail: "no mirror",
  explains: ["reset", "not-tls", "tls-rejected", "tls-terminated", "other-identity", "not-http", "bad-status"],
  check: (path) => {
    const altered = gatewayRoutes(path).filter((route) => alterationsOn(route).length > 0);
    return [...groupBy(altered, ({ arrival }) => arrival?.gateway)].flatMap(([gateway, routes]) => {
      if (!gateway) return [];
      const { cluster, service } = gateway;
      const alterations = routes.flatMap(alterationsOn);
      const fixed = Object.fromEntries(alterations.map(({ key, fixed }) => [key, fixed]));
      return {
        subject: subjectOf(cluster, service),
        effect: "suspect",
        places: routes.map((route) => onRoute(path, route, "gateway")),
        summary: `The gateway's Service in ${asCode(cluster.name)} tells its load balancer to ${listed(unique(alterations.map(({ does }) => does)))}.`,
        explanation:
          "mTLS runs from the caller's proxy to the gateway, so the load balancer must pass the traffic unchanged. TCP still connects. A probe from the calling cluster shows whether the load balancer applies the annotation.",
        evidence: Object.entries(fixed).map(([key, value]) =>
          evidence(cluster, service, annotationField(key), service.metadata.annotations?.[key], value ?? "absent"),
        ),
        fixes: [
          fix(
            "Make the load balancer a plain TCP passthrough",
            "The cloud reconfigures the load balancer, which can take minutes. Some clouds keep a setting until you turn it off in their console.",
            [
              setMetadata(cluster, service, "annotations", fixed),
              { notes: ["Change `gateway.serviceAnnotations` in the multicluster chart to match."] },
            ],
          ),
        ],
      };
    });
  },
};
