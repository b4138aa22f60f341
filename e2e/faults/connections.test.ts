// Faults between mirrorpath and a healthy API server, and in its credentials. Each test has a dashboard of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { createGzip } from "node:zlib";
import { beforeAll, describe, test } from "vitest";
import { nodePortPair } from "../scenarios/pairs";
import { TOKENS } from "../support/api-server";
import { writeKubeconfig } from "../support/kubeconfig";
import { runProgram } from "../support/programs";
import { ServerPair } from "../support/server-pair";
import { Drill, DRILL, LONG_DRILL } from "./drill";
import { pass, type Exchange } from "./tls-pass-through";

const servers = new ServerPair();
beforeAll(() => servers.load(nodePortPair()));

const isOfServices = ({ path }: Exchange) => path === "/api/v1/services";
const isServiceWatch = (exchange: Exchange) => isOfServices(exchange) && exchange.isWatch;
const isServiceList = (exchange: Exchange) => isOfServices(exchange) && !exchange.isWatch;
const gapsBetween = (exchanges: Exchange[]) => exchanges.slice(1).map(({ at }, index) => at - exchanges[index].at);

function adminBinding(name, subject) {
  return {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name },
    roleRef: { kind: "ClusterRole", name: "cluster-admin" },
    subjects: [subject],
  };
}

describe.concurrent("faults", DRILL, () => {
  test("a role is revoked, and granted again", LONG_DRILL, async (context) => {
    const drill = new Drill(servers, context, "east");
    const binding = adminBinding("revoked", { kind: "Group", name: "readers" });
    await drill.server.api.create(binding);
    await drill.start({ user: { token: TOKENS.admin, as: "someone", "as-groups": ["others", "readers"] } });
    await drill.server.api.delete(binding);
    await drill.expectOutage(/403.*"someone" cannot (list|watch)/);
    await drill.change();
    await drill.server.api.create(binding);
    await drill.expectRecovery();
  });

  test("a token is revoked, and its file gets a new one", LONG_DRILL, async (context) => {
    const drill = new Drill(servers, context);
    const { api } = drill.server;
    const account = (name) => ({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace: "test" } });
    const issue = async (name) => {
      await api.create(account(name));
      const { status } = await api.call("POST", `/api/v1/namespaces/test/serviceaccounts/${name}/token`, { spec: {} });
      writeFileSync(drill.file("token"), status.token);
    };
    await api.create(adminBinding("rotated", { kind: "Group", name: "system:serviceaccounts:test" }));
    await issue("old");
    await drill.start({ user: { tokenFile: drill.file("token") } });
    await api.delete(account("old"));
    await drill.expectOutage(/rejects the credentials/);
    await drill.change();
    await issue("new");
    await drill.expectRecovery();
  });

  /** Its token is always about to expire, so it is run again and again. */
  function plugin(drill: Drill, before = "") {
    const status = { token: TOKENS.admin, expirationTimestamp: new Date().toISOString() };
    writeFileSync(drill.file("plugin"), `${before}\necho '${JSON.stringify({ status })}'\n`);
    return { exec: { command: "sh", args: [drill.file("plugin")] } };
  }

  /** Has the plugin wait for a program of its own, and gives a way to list which of either still run. */
  function hang(drill: Drill) {
    writeFileSync(drill.file("pids"), "");
    const user = plugin(drill, `sleep 600 & echo $$ $! >>${drill.file("pids")}; wait`);
    const started = () => readFileSync(drill.file("pids"), "utf8").match(/\d+/g) ?? [];
    const running = async () => {
      const { stdout } = await runProgram("ps", ["-o", "stat=", "-p", started().join()]);
      return stdout.split("\n").filter((state) => /^\s*[^Z\s]/.test(state));
    };
    return { user, started, running };
  }

  test("an exec plugin begins to fail", LONG_DRILL, async (context) => {
    const drill = new Drill(servers, context);
    await drill.start({ user: plugin(drill) });
    plugin(drill, `echo ${TOKENS.admin}; exit 3`);
    await drill.expectOutage(/plugin sh failed with exit code 3/);
    await drill.change();
    plugin(drill);
    await drill.expectRecovery();
  });

  test("an exec plugin begins to hang, and is ended with what it started", LONG_DRILL, async (context) => {
    const drill = new Drill(servers, context, "east");
    await drill.start({ user: plugin(drill) });
    const { started, running } = hang(drill);
    await drill.expectOutage(/plugin sh gave no answer/);
    await drill.change();
    plugin(drill);
    await drill.expectRecovery();
    context.expect(started()).not.toEqual([]);
    await context.expect.poll(running).toEqual([]);
  });

  test("one watch goes silent, on a server that answers all else", LONG_DRILL, async (context) => {
    const drill = new Drill(servers, context);
    const front = await drill.passThrough();
    await drill.start({ cluster: front.entry });
    front.spoil(isServiceWatch, ({ forward }) => forward());
    await drill.change();
    await drill.expectOutage(/gave no answer/, "stale", 12_000);
    front.mend();
    await drill.expectRecovery();
  });

  test.for(["west", "east"] as const)("%s goes silent in the middle of its watches", async (side, context) => {
    const drill = new Drill(servers, context, side);
    const proxy = await drill.tcpProxy();
    await drill.start({ cluster: proxy.entry });
    proxy.mode = "swallow";
    proxy.silenceAll();
    await drill.change();
    await drill.expectOutage(/gave no answer within 10 s/);
    proxy.mode = "pass";
    await drill.expectRecovery();
    // All feeds share one connection, and none of the dead ones is left open.
    await context.expect.poll(() => proxy.openConnections).toBe(1);
  });

  test("a server accepts and never answers, from the start", async (context) => {
    const drill = new Drill(servers, context);
    const proxy = await drill.tcpProxy();
    proxy.mode = "swallow";
    await drill.prepare();
    await drill.open({ cluster: proxy.entry });
    await drill.expectOutage(/gave no answer within 10 s/, "unreachable");
    await drill.change();
    proxy.mode = "pass";
    await drill.expectRecovery();
  });

  test("a server that is down is not rushed", async (context) => {
    const drill = new Drill(servers, context, "east");
    const proxy = await drill.tcpProxy();
    await drill.start({ cluster: proxy.entry });
    proxy.mode = "reset";
    proxy.dropAll();
    await drill.change();
    await drill.poll((report) => Object.values(drill.clusterIn(report).reads)).not.toContain("read");
    await drill.poll((report) => Object.values(drill.clusterIn(report).reads)).not.toContain("not-served");
    const [before, since] = [proxy.listener.connections(), performance.now()];
    await drill.expectOutage(/closed the connection/, "stale", 10_000);
    // One caller at the shortest backoff, where there are some forty feeds.
    context.expect(proxy.listener.connections() - before).toBeLessThan((performance.now() - since) / 800 + 2);
    proxy.mode = "pass";
    await drill.expectRecovery();
  });

  test.for([true, false])("dropped watches resume without a list (HTTP/2: %s)", async (http2, context) => {
    const drill = new Drill(servers, context);
    const front = await drill.passThrough({ http2 });
    await drill.start({ cluster: front.entry });
    let changing: Promise<void>;
    front.spoil(isServiceWatch, async (exchange) => (await (changing ??= drill.change()), pass(exchange)));
    await drill.expectCurrent();
    context.expect(front.lists("services").filter(({ at }) => at > front.spoiltAt)).toEqual([]);
  });

  test("429 is not asked again before its Retry-After", async (context) => {
    const drill = new Drill(servers, context);
    const front = await drill.passThrough();
    await drill.start({ cluster: front.entry });
    const refused = [];
    front.spoil(isOfServices, (exchange) => {
      refused.push(exchange);
      exchange.reply.writeHead(429, { "retry-after": "8" }).end("Too many requests");
    });
    await drill.change();
    await drill.expectOutage(/status 429/);
    await context.expect.poll(() => refused.length).toBeGreaterThan(1);
    front.mend();
    await drill.expectRecovery();
    context.expect(Math.min(...gapsBetween(refused))).toBeGreaterThan(8000);
    context.expect(front.lists("services").filter(({ at }) => at > front.spoiltAt)).toEqual([]);
  });

  const EXPIRED = { type: "ERROR", object: { kind: "Status", code: 410, message: "too old resource version" } };
  const firstLine = async (real) => `${String((await once(real, "data"))[0]).split("\n")[0]}\n`;

  test.for([
    ["expires", /status 410/, ({ reply }) => reply.end(`${JSON.stringify(EXPIRED)}\n`)],
    ["ends at once", /closes watches as soon as they start/, ({ reply }) => reply.end()],
    [
      "ends in the middle of a line",
      /sent an incomplete reply/,
      ({ reply }) => reply.end('{"type":"ADDED","object":{"metadata":{"resourceVersion":"99999999"'),
    ],
  ])("every watch %s", async ([, cause, handler], context) => {
    const drill = new Drill(servers, context);
    const front = await drill.passThrough();
    await drill.start({ cluster: front.entry });
    const spoilt = [];
    front.spoil(isServiceWatch, (exchange) => (spoilt.push(exchange), handler(exchange)));
    await drill.change();
    await drill.expectOutage(cause);
    await context.expect.poll(() => spoilt.length).toBeGreaterThan(2);
    front.mend();
    await drill.expectRecovery();
    for (const [index, gap] of gapsBetween(spoilt).entries())
      context.expect(gap).toBeGreaterThan(Math.min(1600 * 2 ** index, 15_000) - 50);
  });

  test.for([
    ["between two events", (line) => line],
    ["within an event", (line) => line.slice(0, line.length / 2)],
  ])("a watch is cut %s", async ([, part], context) => {
    const drill = new Drill(servers, context);
    const front = await drill.passThrough();
    await drill.start({ cluster: front.entry });
    front.spoil(isServiceWatch, async ({ forward, reply }) => {
      front.mend();
      await drill.change();
      reply.end(part(await firstLine(await forward())));
    });
    await drill.expectCurrent();
    context.expect(front.lists("services").filter(({ at }) => at > front.spoiltAt)).toEqual([]);
  });

  const half = (body) => body.subarray(0, body.length / 2);
  const breakOff = (reply, body) => reply.write(half(body), () => reply.destroy(new Error("cut")));

  test.for([
    ["by a reset stream", true, breakOff],
    ["by a closed connection", false, breakOff],
    [
      "after a whole item, as if it were complete",
      true,
      (reply, body) => reply.end(body.subarray(0, body.indexOf(',{"metadata"'))),
    ],
  ])("a list is cut %s", async ([, http2, cut], context) => {
    const drill = new Drill(servers, context);
    const front = await drill.passThrough({ http2 });
    front.spoil(isServiceList, async ({ forward, reply }) => cut(reply, await buffer(await forward())));
    await drill.prepare();
    await drill.open({ cluster: front.entry });
    await drill.expectOutage(/sent an incomplete reply/, "unreachable", 0);
    await drill.change();
    front.mend();
    await drill.expectRecovery();
  });

  test("there are more watches than a connection may carry, and discovery is not aggregated", async (context) => {
    const drill = new Drill(servers, context);
    const front = await drill.passThrough({ streams: 8 });
    // As before Kubernetes 1.27. The replies are compressed too, as they are beyond loopback.
    front.handler = async ({ forward, reply, isWatch }) => {
      if (!isWatch) reply.setHeader("content-encoding", "gzip");
      const real = await forward({ accept: "application/json" });
      (isWatch ? real : real.pipe(createGzip())).pipe(reply);
    };
    await drill.start({ cluster: front.entry });
    await context.expect.poll(() => front.openWatches.length).toBeGreaterThan(16);
    await drill.change();
    await drill.expectCurrent();
    const asked = front.exchanges.filter(({ path }) => path === "/apis");
    context.expect(Math.min(...gapsBetween(asked))).toBeGreaterThan(4900);
  });

  test("Ctrl-C ends a plugin that hangs", async (context) => {
    const drill = new Drill(servers, context);
    const { user, started, running } = hang(drill);
    const env = writeKubeconfig(drill.file("kubeconfig"), { west: { cluster: drill.server.entry, user } });
    const args = ["bin/mirrorpath.js", "diagnose", "--probes", "off", "--timeout", "600"];
    const child = spawn(process.execPath, args, { env: { PATH: process.env.PATH, ...env } });
    context.onTestFinished(() => void child.kill());
    await context.expect.poll(started).toHaveLength(2);
    context.expect(await running()).toHaveLength(2);
    child.kill("SIGINT");
    await once(child, "exit");
    await context.expect.poll(running).toEqual([]);
  });
});
