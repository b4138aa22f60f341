// ngrok: a public host and port lead to an agent, which an AgentEndpoint or a LoadBalancer Service sends onward.
import { exposedServices } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import type { ObjectOf, Service } from "../../model/objects";
import { canonicalHost } from "../../net/ip";
import { hostPort } from "../../net/ports";
import { namesOf } from "../dial/addresses";
import { isDown, workloadsWhere } from "../../linkerd/workloads";
import { serviceUpstream } from "../relays/landing";
import { WRONG_NAME } from "../relays/server-names";
import type { Flavour, Alteration, RelayEnd, RelayForward, Setting } from "../relays/relay";
import { asCode } from "../../text";

const NGROK_HOST = /\.ngrok(?:-free)?\.(?:io|app|dev)$/;
const USUAL_PORTS: Record<string, number | undefined> = { http: 80, https: 443, tls: 443 };

function partsOf(url: string | undefined): { scheme: string | undefined; host: string; port: number | undefined } {
  const [, scheme, host = "", port] = /^(?:(tcp|tls|https?):\/\/)?([^:]+)(?::(\d+))?$/.exec(url ?? "") ?? [];
  return { scheme, host: canonicalHost(host), port: port ? Number(port) : USUAL_PORTS[scheme ?? "https"] };
}

function agentFor(cluster: ClusterView, object: ObjectOf<"AgentEndpoint" | "Service">): RelayEnd {
  const agents = workloadsWhere(
    cluster,
    ({ metadata, spec }) =>
      metadata.labels?.["app.kubernetes.io/component"] === "agent" &&
      spec.containers.some(({ image }) => image.includes("ngrok")),
  );
  return { cluster, object, host: agents.find((one) => !isDown(one)) ?? agents[0] };
}

function fromEndpoint(cluster: ClusterView, object: ObjectOf<"AgentEndpoint">, hosts: string[]): RelayForward[] {
  const url = object.status.assignedURL ?? object.spec.url;
  const { url: upstreamUrl, proxyProtocolVersion } = object.spec.upstream;
  const [outside, inside] = [partsOf(url), partsOf(upstreamUrl)];
  if (!hosts.includes(outside.host) || outside.port === undefined) return [];
  const setting = (field: string, observed: string | undefined): Setting => ({
    cluster,
    object,
    field: `spec.${field}`,
    observed,
  });
  const asHttp: Alteration = {
    action: "forwards the traffic as HTTP",
    setting: setting("url", url),
    correction: { expected: "tcp://", wording: "use a `tcp://` address, and put its host and port in the Link" },
  };
  const withHeader: Alteration = {
    action: "sends a PROXY header",
    setting: setting("upstream.proxyProtocolVersion", proxyProtocolVersion),
    correction: {
      expected: "absent",
      wording: "remove `spec.upstream.proxyProtocolVersion`",
      amendments: [{ path: "/spec/upstream/proxyProtocolVersion", from: proxyProtocolVersion }],
    },
  };
  // ngrok finds a TLS endpoint by the server name, which callers set to the gateway's identity.
  const byName = { ...asHttp, action: WRONG_NAME };
  const isRaw =
    inside.port !== undefined && inside.host !== "" && (inside.scheme === "tcp" || outside.scheme !== "tcp");
  return [
    {
      listen: outside.port,
      to: isRaw ? { host: inside.host, port: inside.port ?? 0 } : "The upstream is not a plain tcp:// address",
      setting: setting("upstream.url", upstreamUrl),
      exit: agentFor(cluster, object),
      redirect: ({ host, port }) => {
        const to = `tcp://${hostPort(host, port)}`;
        return {
          expected: to,
          wording: `set \`spec.upstream.url\` to ${asCode(to)}`,
          amendments: [{ path: "/spec/upstream/url", from: upstreamUrl, to }],
        };
      },
      alteration:
        outside.scheme === "tcp"
          ? proxyProtocolVersion
            ? withHeader
            : undefined
          : outside.scheme === "tls"
            ? byName
            : asHttp,
    },
  ];
}

/** Such a Service gets one public port, which leads to its first. */
function fromService(cluster: ClusterView, object: Service, hosts: string[]): RelayForward[] {
  const { metadata, spec, status } = object;
  const port = spec.ports[0]?.port;
  const published = status.loadBalancer.ingress.find(({ hostname }) => hosts.includes(canonicalHost(hostname ?? "")));
  const listen = published?.ports?.[0]?.port;
  if (spec.loadBalancerClass !== "ngrok" || listen === undefined || port === undefined) return [];
  return [
    {
      listen,
      to:
        listen === USUAL_PORTS.tls
          ? "On this port ngrok serves TLS endpoints, not raw TCP"
          : serviceUpstream(metadata.namespace, metadata.name, port),
      setting: { cluster, object, field: "spec.ports[0].port", observed: String(port) },
      exit: agentFor(cluster, object),
      redirect: (to) => ({
        expected: String(to.port),
        wording: `point the Link to the public port of a Service whose first port is the gateway's port ${to.port}`,
      }),
    },
  ];
}

export const ngrok: Flavour = {
  at: ({ target }, dial) => {
    const hosts = namesOf(dial);
    // The operator makes an AgentEndpoint for each such Service, and would revert an edit of it.
    const forwards = target
      ? [
          ...exposedServices(target).flatMap((service) => fromService(target, service, hosts)),
          ...target.all("AgentEndpoint").flatMap((endpoint) => fromEndpoint(target, endpoint, hosts)),
        ]
      : [];
    if (forwards.length === 0 && !hosts.some((host) => NGROK_HOST.test(host))) return undefined;
    return {
      product: "ngrok",
      entry: { title: dial.entry },
      exit: { title: "ngrok agent" },
      listen: dial.port,
      forwards,
      gap: "No AgentEndpoint or Service that was read has this public port. The route may be stored at ngrok",
      ownsAddress: true,
    };
  },
};
