import { expect, test } from "vitest";
import { GATEWAY_IDENTITY } from "@/e2e/scenarios/cluster";
import { editDeployment, editLink, editService, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { GATEWAY_HOST } from "@/e2e/scenarios/pairs";
import * as relays from "@/e2e/scenarios/relays";

const { rewrite, PUBLIC_IP, RELAY_SECRET } = relays;

/** Edits for a table: each takes the pair. */
const far = (kind, name, from, to) => (pair) => rewrite(pair.target, kind, name, from, to);
const near = (kind, name, from, to) => (pair) => rewrite(pair.source, kind, name, from, to);
const spec = (kind, name, edit) => (pair) => edit(pair.target.find(kind, name).spec, pair.target.find(kind, name));
const without = (kind, name?) => (pair) => pair.target.remove(kind, name);
const dropEntry = (pair) => delete pair.target.find("ConfigMap", "tcp-services").data["6143"];
const file = (name, key, text) => (pair) => (pair.target.find("ConfigMap", name).data[key] = text);

function edited(flavour, edit) {
  const pair = relays[`${flavour}Pair`]();
  edit(pair);
  return pair;
}

/** Applies JSON patches to the manifests, as kubectl would. */
function patch(pair, steps) {
  for (const { cluster, change } of steps) {
    const side = [pair.source, pair.target].find(({ name }) => name === cluster);
    for (const { op, path, value } of change.patch) {
      const keys = path.split("/").slice(1);
      const key = keys.pop();
      const holder = keys.reduce((part, one) => part[one], side.find(change.object.kind, change.object.name));
      if (op === "test") expect(holder[key]).toEqual(value);
      else if (!Array.isArray(holder) && op === "remove") delete holder[key];
      else if (!Array.isArray(holder)) holder[key] = value;
      else
        holder.splice(
          key === "-" ? holder.length : Number(key),
          op === "add" ? 0 : 1,
          ...(op === "remove" ? [] : [value]),
        );
    }
    side.settle();
  }
}

const [UPSTREAM, MISSING, NOT_RAW] = ["tunnel-upstream-wrong", "tunnel-port-missing", "tunnel-port-as-http"];

test.each([
  ["socat", "a wrong port", UPSTREAM, far("Deployment", "socat", ":4143", ":4144")],
  [
    "socat",
    "a Service that does not exist",
    UPSTREAM,
    far("Deployment", "socat", "TCP:linkerd-gateway", "TCP:gateway"),
  ],
  ["socat", "TLS", NOT_RAW, far("Deployment", "socat", "TCP-LISTEN:6143", "OPENSSL-LISTEN:6143")],
  ["socat", "a Service without the port", MISSING, spec("Service", "socat", ({ ports }) => ports.shift())],
  ["egressSocat", "a wrong port of the balancer", UPSTREAM, near("Deployment", "socat", ":4143", ":443")],
  [
    "chisel",
    "an application as upstream",
    UPSTREAM,
    far("Deployment", "chisel-client", `${GATEWAY_HOST}:4143`, "podinfo.test:9898"),
  ],
  ["chisel", "no remote", MISSING, far("Deployment", "chisel-client", /R:6143.*/, "R:2222:localhost:22")],
  ["uplink", "a wrong port", UPSTREAM, far("Deployment", "gateway-client", ":4143", ":4144")],
  ["uplink", "no upstream", MISSING, far("Deployment", "gateway-client", /6143=.*/, "6443=kubernetes.default:443")],
  ["ingressNginx", "a wrong port", UPSTREAM, far("ConfigMap", "tcp-services", ":4143", ":mc-probe")],
  ["ingressNginx", "no entry", MISSING, dropEntry],
  ["ingressNginx", "a PROXY header", NOT_RAW, far("ConfigMap", "tcp-services", ":4143", ":4143::PROXY")],
  ["chained", "no entry in the second relay", MISSING, dropEntry],
  ["haproxy", "TLS", NOT_RAW, far("ConfigMap", "tcp-services", ":4143", ":4143:ssl")],
  ["haproxy", "no entry", MISSING, dropEntry],
  ["haproxy", "a wrong Service", UPSTREAM, far("ConfigMap", "tcp-services", "/linkerd-gateway", "/gateway")],
  ["traefik", "TLS", NOT_RAW, spec("IngressRouteTCP", "data", (own) => (own.tls = { secretName: "edge" }))],
  ["traefik", "a server name without TLS", NOT_RAW, spec("IngressRouteTCP", "data", (own) => delete own.tls)],
  ["traefik", "another server name", NOT_RAW, far("IngressRouteTCP", "data", GATEWAY_IDENTITY, "east.example.com")],
  [
    "traefik",
    "a PROXY header",
    NOT_RAW,
    spec("IngressRouteTCP", "data", ({ routes }) => (routes[0].services[0].proxyProtocol = { version: 2 })),
  ],
  [
    "traefik",
    "a wrong port",
    UPSTREAM,
    spec("IngressRouteTCP", "data", ({ routes }) => (routes[0].services[0].port = 4191)),
  ],
  ["gatewayApi", "another server name", NOT_RAW, far("TLSRoute", "data", GATEWAY_IDENTITY, "*.example.com")],
  ["gatewayApi", "a wrong backend", UPSTREAM, far("TLSRoute", "data", /^linkerd-gateway$/, "gateway")],
  ["ngrok", "a wrong port", UPSTREAM, far("AgentEndpoint", "data", ":4143", ":80")],
  [
    "ngrok",
    "a PROXY header",
    NOT_RAW,
    spec("AgentEndpoint", "data", ({ upstream }) => (upstream.proxyProtocolVersion = "2")),
  ],
])("%s with %s is %s, which its fix mends and its undo brings back", (flavour, _, code, edit) => {
  const pair = edited(flavour, edit);
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual(["failing", expect.stringContaining(`error ${code} traffic:`)]);
  expect(JSON.stringify(report)).not.toContain(RELAY_SECRET);
  const [{ steps, undo }] = report.findings[0].fixes;
  patch(pair, steps);
  expect(verdict(pair)).toEqual(["untested"]);
  patch(pair, undo);
  expect(verdict(pair)).toEqual(verdictOf(report));
});

const bareListener = (pair) =>
  (pair.target.remove("TLSRoute").find("Gateway", "edge").status.listeners = [{ name: "data", attachedRoutes: 0 }]);

test.each([
  [
    "frp",
    UPSTREAM,
    far("ConfigMap", "frpc", "localPort = 4143", "localPort = 80"),
    `edit \`frpc.toml\`: give proxy \`data\` the local IP \`${GATEWAY_HOST}\` and the local port 4143`,
  ],
  [
    "frp",
    MISSING,
    far("ConfigMap", "frpc", /4143\nremotePort = 6143/, "22\nremotePort = 2222"),
    "add a `tcp` proxy with the remote port 6143",
  ],
  [
    "frp",
    NOT_RAW,
    far("ConfigMap", "frpc", /"tcp"([^[]*)remotePort = 6143/, '"http"$1'),
    "give proxy `data` the type `tcp`",
  ],
  [
    "frp",
    NOT_RAW,
    far("ConfigMap", "frpc", "6143", '6143\ntransport.proxyProtocolVersion = "v2"'),
    "remove the PROXY protocol version",
  ],
  [
    "rathole",
    UPSTREAM,
    far("ConfigMap", "rathole-client", ":4143", ":80"),
    `\`client.services.data\` to \`${GATEWAY_HOST}:4143`,
  ],
  [
    "rathole",
    MISSING,
    far("ConfigMap", "rathole-client", "services.data", "services.gateway"),
    "add `client.services.data`",
  ],
  ["cloudflared", UPSTREAM, far("ConfigMap", "cloudflared", ":4143", ":80"), `tcp://${GATEWAY_HOST}:4143`],
  ["cloudflared", NOT_RAW, far("ConfigMap", "cloudflared", "tcp://", "http://"), `tcp://${GATEWAY_HOST}:4143`],
  [
    "cloudflared",
    MISSING,
    (pair) =>
      editDeployment(
        pair.source,
        "access",
        ({ template }) => (template.spec.containers = template.spec.containers.slice(-1)),
      ),
    "--url 0.0.0.0:6143",
  ],
  ["gatewayApi", NOT_RAW, far("Gateway", "edge", "Passthrough", "Terminate"), "the TLS mode `Passthrough`"],
  ["gatewayApi", MISSING, bareListener, "a TCP listener on port 6143"],
  ["ngrok", NOT_RAW, far("AgentEndpoint", "data", "tcp://5", "https://5"), "use a `tcp://` address"],
])("%s with %s that cannot be patched says what to change (%#)", (flavour, code, edit, advice) => {
  const report = reportOf(edited(flavour, edit));
  expect(verdictOf(report)).toEqual(["failing", expect.stringContaining(`error ${code} traffic:`)]);
  expect(report.findings[0].fixes[0].steps).toMatchObject([{ change: null, text: expect.stringContaining(advice) }]);
  expect(JSON.stringify(report)).not.toContain(RELAY_SECRET);
});

const inSecret = (name) => (pair) =>
  editDeployment(
    pair.target,
    name,
    ({ template }) => (template.spec.volumes = [{ name: "config", secret: { secretName: name } }]),
  );
const inShell = (name) => (pair) =>
  editDeployment(pair.target, name, (_, container) =>
    Object.assign(container, { command: ["sh", "-c"], args: [container.args.join(" ")] }),
  );
const dial = (gatewayAddress) => (pair) => editLink(pair, { gatewayAddress });

test.each([
  ["frp", inSecret("frpc"), "in a Secret, which mirrorpath never reads"],
  ["frp", without("ConfigMap", "frpc"), "could not be read from ConfigMap frpc"],
  ["frp", far("ConfigMap", "frpc", "localPort = 4143", "localPort = {{ .Envs.PORT }}"), "comes from a template"],
  ["frp", far("ConfigMap", "frpc", "remotePort = 6143", "remotePort = 0"), "have no fixed port"],
  ["frp", far("ConfigMap", "frpc", PUBLIC_IP, "frp.example.com"), "server address could not be matched"],
  ["chisel", inShell("chisel-client"), "come from a shell"],
  ["chisel", near("Deployment", "chisel-server", "--reverse", "-v"), "--reverse"],
  ["rathole", inSecret("rathole-client"), "in a Secret"],
  [
    "rathole",
    (pair) => dial(PUBLIC_IP)({ ...pair, source: pair.source.remove("Service", "rathole-server") }),
    "outside the clusters that were read",
  ],
  ["socat", inShell("socat"), "come from a shell"],
  [
    "socat",
    far("Deployment", "socat", GATEWAY_HOST, "gateway.corp.example.com"),
    "gateway.corp.example.com:4143 matches no object",
  ],
  ["cloudflared", far("Deployment", "cloudflared", "--config", "--token"), "may be stored at Cloudflare"],
  [
    "tailscale",
    (pair) => (pair.source.find("Service", "east").metadata.annotations = { "tailscale.com/tailnet-ip": "100.64.0.9" }),
    "No Service was found for 100.64.0.9",
  ],
  ["tailscale", dial("other.example.ts.net"), "this tailnet address"],
  ["ngrok", without("AgentEndpoint"), "may be stored at ngrok"],
  ["ingressNginx", without("ConfigMap", "tcp-services"), "relays/tcp-services was not read"],
  ["haproxy", (pair) => dropEntry(pair) && without("TCP")(pair), "TCP objects were not read"],
  ["traefik", without("IngressRouteTCP"), "were not read"],
  [
    "traefik",
    far("IngressRouteTCP", "data", /HostSNI.*/, "HostSNIRegexp(`^linkerd`)"),
    "more than a list of server names",
  ],
  ["gatewayApi", without("TLSRoute"), "No TCPRoute or TLSRoute"],
  ["gatewayApi", without("Gateway"), "Gateway edge was not read"],
  [
    "gatewayApi",
    spec("TLSRoute", "data", ({ rules }) => (rules[0].backendRefs[0].namespace = "test")),
    "ReferenceGrant",
  ],
])("%s that cannot be followed is unknown, and says why (%#)", (flavour, edit, why) => {
  const report = reportOf(edited(flavour, edit));
  expect(verdictOf(report)).toEqual(["unknown"]);
  expect(report.mirrors[0].reason).toContain(why);
});

const FRP_INI = `[common]\nserver_addr = ${PUBLIC_IP}\ntoken = ${RELAY_SECRET}\n${[143, 191].map((end) => `[p${end}]\nlocal_ip = ${GATEWAY_HOST}\nlocal_port = 4${end}\nremote_port = 6${end}\n`).join("")}`;
const FRP_JSON = JSON.stringify({
  serverAddr: PUBLIC_IP,
  proxies: [143, 191].map((end) => ({
    name: `p${end}`,
    type: "tcp",
    localIP: GATEWAY_HOST,
    localPort: 4000 + end,
    remotePort: 6000 + end,
  })),
});

function ngrokServices(pair) {
  for (const port of [4143, 4191]) {
    pair.target.add({
      apiVersion: "v1",
      kind: "Service",
      metadata: { name: `public-${port}`, namespace: "linkerd-multicluster" },
      spec: {
        type: "LoadBalancer",
        loadBalancerClass: "ngrok",
        selector: { app: "linkerd-gateway" },
        ports: [{ port }],
      },
      status: { loadBalancer: { ingress: [{ hostname: "5.tcp.ngrok.io", ports: [{ port: port + 2000 }] }] } },
    });
  }
  pair.target.remove("AgentEndpoint").settle();
}

function exposedByAnnotation({ target }) {
  editService(target, "linkerd-gateway", { type: "ClusterIP", loadBalancerClass: undefined });
  const gateway = target.find("Service", "linkerd-gateway");
  Object.assign(gateway.metadata.annotations, {
    "tailscale.com/expose": "true",
    "tailscale.com/hostname": "east-gateway",
  });
  delete gateway.status;
}

function onHostNetwork(pair) {
  editDeployment(pair.target.remove("Service", "nginx"), "nginx", ({ template }) => (template.spec.hostNetwork = true));
  dial("192.168.111.6")(pair);
}

test.each([
  ["frp", "an INI file", file("frpc", "frpc.toml", FRP_INI)],
  ["frp", "a JSON file", file("frpc", "frpc.toml", FRP_JSON)],
  ["frp", "a templated token", far("ConfigMap", "frpc", `"${RELAY_SECRET}"`, "{{ .Envs.TOKEN }}")],
  [
    "frp",
    "the image's default path",
    (pair) => editDeployment(pair.target, "frpc", (_, container) => delete container.args),
  ],
  ["socat", "a short name", far("Deployment", "socat", ".svc.cluster.local", "")],
  ["ingressNginx", "a named port", far("ConfigMap", "tcp-services", ":4143", ":mc-gateway")],
  ["ingressNginx", "the host's network", onHostNetwork],
  ["gatewayApi", "a wildcard name", far("TLSRoute", "data", GATEWAY_IDENTITY, "*.cluster.local")],
  ["gatewayApi", "no Service of its own", without("Service", "envoy")],
  ["ngrok", "a Service for each port", ngrokServices],
  ["tailscale", "the expose annotation", exposedByAnnotation],
  [
    "tailscale",
    "the ExternalName Service",
    ({ source }) => (source.find("Link", "east").spec.gatewayAddress = "east.relays.svc.cluster.local"),
  ],
  ["tailscale", "nodes on the tailnet", dial("100.101.102.103")],
])("%s with %s is healthy", (flavour, _, edit) => {
  expect(verdict(edited(flavour, edit))).toEqual(["untested"]);
});

test("a PROXY header that a balancer may send is only suspected, and no fault when it does", () => {
  const pair = edited("ingressNginx", far("ConfigMap", "tcp-services", ":4143", ":4143:PROXY"));
  expect(verdict(pair)).toEqual(["untested", `warning ${NOT_RAW} traffic:loadbalancer>relay`]);
  expect(verdict(pair, { 6143: "reset" })).toEqual(["failing", `error ${NOT_RAW} traffic:loadbalancer>relay`]);
  pair.target.find("Service", "nginx").metadata.annotations = {
    "service.beta.kubernetes.io/aws-load-balancer-proxy-protocol": "*",
  };
  expect(verdict(pair)).toEqual(["untested"]);
});

test("a relay that ends TLS is one finding when a probe meets its certificate", () => {
  const pair = edited("haproxy", far("ConfigMap", "tcp-services", ":4143", ":4143:ssl"));
  expect(verdict(pair, { 6143: "tls-terminated" })).toEqual(["failing", `error ${NOT_RAW} traffic:loadbalancer>relay`]);
});

test("a port that the tailnet's Service lacks is the Link's to change", () => {
  const report = reportOf(editLink(relays.tailscalePair(), { gatewayPort: "443" }));
  expect(verdictOf(report)).toEqual(["failing", `error ${MISSING} traffic:endpoints>tunnel-server`]);
  expect(report.findings[0].fixes[0].steps[0].command).toContain('{"gatewayPort":"4143"}');
});

test("a chisel client in the calling cluster is followed through its server in the target", () => {
  const pair = relays.chiselPair();
  const move = (from, to, kind, name) => {
    to.add({ ...from.find(kind, name) });
    from.remove(kind, name);
  };
  move(pair.source, pair.target, "Deployment", "chisel-server");
  move(pair.source, pair.target, "Service", "chisel-server");
  move(pair.target, pair.source, "Deployment", "chisel-client");
  pair.target.settle();
  rewrite(pair.source, "Service", "to-east", "chisel-server", "chisel-client");
  rewrite(pair.source, "Deployment", "chisel-client", /^R:/, "");
  expect(verdict(pair)).toEqual(["untested"]);
});

test("a frp tunnel carries the API lane too", () => {
  const api =
    '[[proxies]]\nname = "api"\nlocalIP = "kubernetes.default"\nlocalPort = 443\nremotePort = 6443\n[[proxies]]';
  const pair = edited("frp", far("ConfigMap", "frpc", "[[proxies]]", api));
  pair.source.find("Secret", "cluster-credentials-east").data.kubeconfig = btoa(
    `clusters: [{cluster: {server: "https://${PUBLIC_IP}:6443"}}]`,
  );
  const { status, hops } = reportOf(pair).links[0].lanes.api;
  expect([status, ...hops.map(({ kind }) => kind)]).toEqual([
    "untested",
    "client",
    "tunnel-server",
    "tunnel-client",
    "service",
  ]);
});
