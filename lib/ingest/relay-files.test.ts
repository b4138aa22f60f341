import { expect, test } from "vitest";
import { ingest } from "./ingest";
import { referencesOf } from "../model/references";

/** It could pass for a host name or a flag, so only its place can give it away. */
const SECRET = "hunter2";

const pod = (image, container, volumes?) => ({
  kind: "Pod",
  metadata: { name: "p", namespace: "n" },
  spec: { containers: [{ name: "c", image, ...container }], volumes },
});
const configMap = (text, key = "config") => ({ kind: "ConfigMap", metadata: { name: "c" }, data: { [key]: text } });
const custom = (kind, spec) => ({ kind, metadata: { name: "c" }, spec });

test.each([
  [
    "chisel's auth that looks like a remote",
    pod("chisel", { args: ["client", "--auth", `${SECRET}:1234`, `-auth=${SECRET}:1`] }),
  ],
  ["chisel's key that looks like a flag", pod("chisel", { args: ["server", "--key", `--${SECRET}`, `-${SECRET}`] })],
  [
    "chisel's URL",
    pod("chisel", { args: ["client", `https://u:${SECRET}@a/${SECRET}?${SECRET}`, `http://${SECRET}:12/x?y@a`] }),
  ],
  [
    "chisel's header and proxy",
    pod("chisel", { args: ["client", "--header", `A: ${SECRET}`, "--proxy", `http://${SECRET}:80`] }),
  ],
  ["a secret variable", pod("chisel", { args: ["client", "$(TOKEN):80"], env: [{ name: "TOKEN", value: SECRET }] })],
  [
    "a variable's password",
    pod("chisel", { args: ["client", "$(URL)"], env: [{ name: "URL", value: `http://u:${SECRET}@a` }] }),
  ],
  [
    "socat's options",
    pod("socat", { args: [`TCP-LISTEN:1,fork,pass=${SECRET}`, `PROXY:a:b:1,proxyauth=u:${SECRET}`] }),
  ],
  ["socat's command", pod("alpine", { command: ["socat", "TCP-LISTEN:1", `EXEC:login ${SECRET}`] })],
  ["a shell", pod("socat", { command: ["sh", "-c"], args: [`TCP:${SECRET}:1`] })],
  ["frp's flags", pod("frpc", { args: ["tcp", "-t", SECRET, `--token=${SECRET}`, `-t${SECRET}`] })],
  ["rathole's operand", pod("rathole", { args: ["--genkey", SECRET, SECRET] })],
  [
    "cloudflared's token",
    pod("cloudflared", { args: ["tunnel", "run", "--token", SECRET], env: [{ name: "TUNNEL_TOKEN", value: SECRET }] }),
  ],
  ["Tailscale's key", pod("tailscale", { env: [{ name: "TS_AUTHKEY", value: SECRET }] })],
  [
    "a Secret's name",
    pod("frpc", { volumeMounts: [{ name: "v", mountPath: "/v" }] }, [{ name: "v", secret: { secretName: SECRET } }]),
  ],
  [
    "frp's TOML",
    configMap(
      `serverAddr = "a"\nauth.token = "${SECRET}"\n[[proxies]]\nsecretKey = "${SECRET}"\nlocalIP = "u:${SECRET}@a"`,
    ),
  ],
  ["frp's INI", configMap(`[common]\nserver_addr = a\ntoken = ${SECRET}\n[a]\nsk = ${SECRET}\n[b.type]\nx = 1`)],
  ["frp's YAML", configMap(`serverAddr: a\nauth: {token: ${SECRET}}\nproxies: [{type: {toString: 1}}]`)],
  ["a file that does not parse", configMap(`serverAddr = "a\nauth.token = "${SECRET}"`)],
  [
    "rathole's keys",
    configMap(`[client.transport.noise]\nlocal_private_key = "${SECRET}"\n[client.services.a]\ntoken = "${SECRET}"`),
  ],
  [
    "cloudflared's origin",
    configMap(`tunnel: ${SECRET}\ningress: [{hostname: a.b, service: "tcp://u:${SECRET}@a:1"}]`),
  ],
  ["a value under a port's number", configMap(SECRET, "4143")],
  ["Traefik's rule", custom("IngressRouteTCP", { routes: [{ match: `HostSNI(\`a\`) && Header(\`${SECRET}\`)` }] })],
  ["ngrok's URLs", custom("AgentEndpoint", { url: `tcp://a:1/${SECRET}`, upstream: { url: `tcp://u:${SECRET}@a:1` } })],
  ["HAProxy's frontend", custom("TCP", [{ frontend: { binds: { a: { port: 1, ssl_certificate: SECRET } } } }])],
])("%s does not enter a snapshot", (_, raw) => {
  const once = ingest(raw);
  expect(JSON.stringify(once ?? null)).not.toContain(SECRET);
  expect(ingest(once)).toEqual(once);
});

test("a live cluster is asked for a relay's ConfigMaps, and for no Secret or other pod's ConfigMap", () => {
  const volumeMounts = ["file", "token"].map((name) => ({ name, mountPath: `/${name}` }));
  const volumes = [
    { name: "file", configMap: { name: "frpc" } },
    { name: "token", secret: { secretName: "token" } },
    { name: "unmounted", configMap: { name: "other" } },
  ];
  const asked = (...given) =>
    referencesOf(ingest(pod(...given))).map(({ kind, namespace, name }) => `${kind} ${namespace}/${name}`);
  expect(asked("frpc", { volumeMounts }, volumes)).toEqual(["ConfigMap n/frpc"]);
  expect(asked("app", { volumeMounts }, volumes)).toEqual([]);
  expect(asked("nginx", { args: ["--tcp-services-configmap=$(POD_NAMESPACE)/tcp"] })).toEqual(["ConfigMap n/tcp"]);
});
