// Why parts of server/sources/ do not use @kubernetes/client-node. Each test shows a fault of the installed version,
// so when one fails after an upgrade, the code that its group names may be replaced by the library.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { CoreV1Api, KubeConfig, Log, makeInformer, PortForward } from "@kubernetes/client-node";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { TcpProxy } from "../faults/tcp-proxy";
import { ApiServer, TOKENS } from "../support/api-server";
import { writeKubeconfig } from "../support/kubeconfig";
import { scratchFolder } from "../support/programs";
import { listen } from "../support/sockets";

const folder = scratchFolder();

function configOf(user, cluster = { server: "https://127.0.0.1:1" }) {
  const config = new KubeConfig();
  config.loadFromFile(writeKubeconfig(join(folder, "kubeconfig"), { west: { cluster, user } }).KUBECONFIG);
  return config;
}

async function signedIn(config) {
  const options = {};
  await config.applyToHTTPSOptions(options);
  return options;
}

/** Leads to a STAND-IN for a server that misbehaves. */
async function configFor(server) {
  const { port, close } = await listen(server);
  onTestFinished(close);
  return configOf({}, { server: `http://127.0.0.1:${port}`, "insecure-skip-tls-verify": true });
}

describe("live/feed.ts", () => {
  test("the informer gives up its watch for good after one lost connection", async () => {
    const server = new ApiServer(folder);
    onTestFinished(() => server.stop());
    await server.start();
    const proxy = await new TcpProxy(server).start();
    onTestFinished(proxy.listener.close);
    const config = configOf({ token: TOKENS.admin }, proxy.entry);
    const informer = makeInformer(config, "/api/v1/namespaces", () => config.makeApiClient(CoreV1Api).listNamespace());
    const create = (name) => server.api.create({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
    const failed = new Promise((resolve) => informer.on("error", resolve));
    await informer.start();
    await create("before");
    await expect.poll(() => informer.get("before")).toBeDefined();

    vi.useFakeTimers({ toFake: ["setTimeout", "setInterval"] });
    onTestFinished(() => vi.useRealTimers());
    const connections = proxy.listener.connections();
    proxy.dropAll();
    await failed;
    await vi.advanceTimersByTimeAsync(3_600_000);
    vi.useRealTimers();
    await create("after");
    expect([proxy.listener.connections(), informer.get("after")]).toEqual([connections, undefined]);
  });
});

describe("live/transport.ts", () => {
  test("each request gets an agent of its own, and so a TLS handshake of its own", async () => {
    const config = configOf({ token: "t" });
    const [first, second] = [await signedIn(config), await signedIn(config)];
    expect(first.agent).not.toBe(second.agent);
    expect(first.agent.keepAlive).toBe(false);
  });
});

describe("live/kubeconfig.ts", () => {
  test("a name that two files share is an error, where kubectl takes the first", () => {
    expect(() => configOf({}).mergeConfig(configOf({}))).toThrow("Duplicate cluster");
  });

  test("tokenFile and as-groups are dropped", async () => {
    writeFileSync(join(folder, "token"), "t");
    const { headers } = await signedIn(configOf({ tokenFile: join(folder, "token"), as: "a", "as-groups": ["g"] }));
    expect(headers).toEqual({ "Impersonate-User": "a" });
  });

  test("a syntax error quotes the token beside it", () => {
    expect(() => new KubeConfig().loadFromString("users:\n- user:\n    token: hunter2\n   a: b\n")).toThrow("hunter2");
  });
});

describe("live/in-cluster.ts", () => {
  test("outside a pod, it makes up a server", () => {
    vi.stubEnv("KUBERNETES_SERVICE_HOST", undefined).stubEnv("KUBERNETES_SERVICE_PORT", undefined);
    onTestFinished(() => vi.unstubAllEnvs());
    const config = new KubeConfig();
    config.loadFromCluster(folder);
    expect(config.getCurrentCluster().server).toBe("https://undefined:undefined");
  });
});

describe("live/exec-plugin.ts", () => {
  const plugin = (script) => configOf({ exec: { command: "sh", args: ["-c", script] } });

  test("a plugin is not given KUBERNETES_EXEC_INFO", async () => {
    const { headers } = await signedIn(plugin(`echo '{"status":{"token":"'\${KUBERNETES_EXEC_INFO:-unset}'"}}'`));
    expect(headers.Authorization).toBe("Bearer unset");
  });

  test("what a failing plugin prints becomes the error", async () => {
    await expect(signedIn(plugin("echo hunter2 >&2; exit 1"))).rejects.toThrow("hunter2");
  });
});

describe("far-side/vet.ts and far-side/login-credentials.ts", () => {
  test("merely loading a kubeconfig reads a file that it names, and makes that the token", () => {
    writeFileSync(join(folder, "private"), "hunter2");
    expect(configOf({ "token-file": join(folder, "private") }).getCurrentUser().token).toBe("hunter2");
  });
});

describe("readLog in live-source.ts", () => {
  test("a redirect is followed to an address that nobody has checked", async () => {
    const elsewhere = await listen(createServer((_, response) => response.end("from elsewhere")));
    onTestFinished(elsewhere.close);
    const location = `http://127.0.0.1:${elsewhere.port}`;
    const config = await configFor(createServer((_, response) => response.writeHead(302, { location }).end()));
    const log = new PassThrough();
    await new Log(config).log("default", "pod", "container", log);
    expect(await text(log)).toBe("from elsewhere");
  });
});

describe("connect in live/port-forward.ts", () => {
  test("an empty frame throws from the socket's listener, where nothing can catch it", async () => {
    const server = createServer();
    const connected = once(new WebSocketServer({ server }), "connection");
    const forward = new PortForward(await configFor(server));
    const socket = await forward.portForward("default", "pod", [80], new PassThrough(), null, new PassThrough());
    await connected;
    expect(() => socket.emit("message", Buffer.alloc(0), true)).toThrow(RangeError);
  });
});
