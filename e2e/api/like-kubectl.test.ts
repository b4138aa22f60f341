// Each kubeconfig here is given to kubectl and to mirrorpath, against the same API server.
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { connect as connectTls, createServer } from "node:tls";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { clusterWideRules } from "@/lib/model/permissions";
import { nodePortPair } from "../scenarios/pairs";
import { TOKENS } from "../support/api-server";
import { certify } from "../support/certificates";
import { connectProxy, socksProxy } from "../support/forward-proxies";
import { writeKubeconfig } from "../support/kubeconfig";
import { CLI, mirrorpath, runProgram, startDashboard } from "../support/programs";
import { ServerPair } from "../support/server-pair";
import { freePort, listen } from "../support/sockets";

const servers = new ServerPair();
const file = (name, text) => {
  const path = join(servers.folder, name);
  if (text !== undefined) writeFileSync(path, text);
  return path;
};
const apiPort = () => Number(new URL(servers.source.entry.server).port);
const ADMIN = { token: TOKENS.admin };
const DIAGNOSE = ["diagnose", "--probes", "off", "--context", "west"];
const west = (cluster, user = ADMIN) =>
  writeKubeconfig(file("variant"), { west: { cluster: { ...servers.source.entry, ...cluster }, user } });
const stateOf = async (dashboard, name) => (await dashboard.report()).clusters.find((one) => one.name === name);

async function listening(server) {
  const listener = await listen(server);
  onTestFinished(listener.close);
  return listener.port;
}

async function dashboardOn(env) {
  const dashboard = await startDashboard(["--probes", "off"], env);
  onTestFinished(dashboard.stop);
  return dashboard;
}

/** Whether each of the two lists the mirror. */
async function bothRead(env) {
  const ran = await Promise.all([runProgram("kubectl", ["get", "services", "-A"], env), mirrorpath(DIAGNOSE, env)]);
  return ran.map(({ stdout }) => stdout.includes("podinfo-east"));
}

function plugin(script, more = {}) {
  const issue = `echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"${TOKENS.admin}"}}'`;
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1",
    interactiveMode: "IfAvailable",
    command: "sh",
    ...more,
  };
  return { exec: { ...exec, args: [file("plugin", `${script}\n${issue}\n`)] } };
}

beforeAll(() => servers.load(nodePortPair()));

describe("trust", () => {
  /** The API server behind a certificate from an intermediate CA. */
  async function front() {
    const root = await certify("CN=company root");
    const intermediate = await certify("CN=platform", { issuer: root, isAuthority: true });
    const { cert, key } = await certify("CN=api", { issuer: intermediate, ips: ["127.0.0.1"] });
    const port = await listening(
      createServer({ cert: cert + intermediate.cert, key }, (client) => {
        const server = connectTls({ socket: connect(apiPort(), "127.0.0.1"), rejectUnauthorized: false });
        for (const [one, other] of [
          [client, server],
          [server, client],
        ])
          one.on("error", () => other.destroy()).pipe(other);
      }),
    );
    const trusting = (ca, more) =>
      writeKubeconfig(file("variant"), {
        west: {
          cluster: { server: `https://127.0.0.1:${port}`, "certificate-authority-data": ca && btoa(ca), ...more },
          user: ADMIN,
        },
      });
    return { port, root, intermediate, trusting };
  }

  test("a cluster CA that is an intermediate is enough, and another intermediate is not", async () => {
    const { root, intermediate, trusting } = await front();
    expect(await bothRead(trusting(intermediate.cert))).toEqual([true, true]);
    const sibling = await certify("CN=other team", { issuer: root, isAuthority: true });
    expect(await bothRead(trusting(sibling.cert))).toEqual([false, false]);
  });

  test("with no CA in the kubeconfig, the system's store decides", async () => {
    const { root, trusting } = await front();
    expect(await bothRead(trusting())).toEqual([false, false]);
    expect(await bothRead({ ...trusting(), SSL_CERT_FILE: file("store.pem", root.cert) })).toEqual([true, true]);
  });

  test("both hold through a proxy too", async () => {
    const { port, root, intermediate, trusting } = await front();
    const proxy = { "proxy-url": `http://127.0.0.1:${await listening(connectProxy(port, []))}` };
    expect(await bothRead(trusting(intermediate.cert, proxy))).toEqual([true, true]);
    const env = { ...trusting(undefined, proxy), SSL_CERT_FILE: file("store.pem", root.cert) };
    expect(await bothRead(env)).toEqual([true, true]);
  });
});

describe("proxies", () => {
  const byName = () => ({
    server: `https://api.invalid:${apiPort()}`,
    "tls-server-name": "api.invalid",
    "certificate-authority": undefined,
    "certificate-authority-data": undefined,
    "insecure-skip-tls-verify": true,
  });

  test("HTTPS_PROXY is used, but not for loopback or for what NO_PROXY names", async () => {
    const asked = [];
    const HTTPS_PROXY = `http://127.0.0.1:${await listening(connectProxy(apiPort(), asked))}`;
    expect(await bothRead({ ...west(byName()), HTTPS_PROXY })).toEqual([true, true]);
    expect(new Set(asked.splice(0))).toEqual(new Set(["api.invalid"]));
    expect(await bothRead({ ...west({}), HTTPS_PROXY })).toEqual([true, true]);
    // Neither program takes this address for loopback, and it leads there.
    const unspecified = west({ ...byName(), server: `https://0.0.0.0:${apiPort()}` });
    expect(await bothRead({ ...unspecified, HTTPS_PROXY, NO_PROXY: "example.com,0.0.0.0/32" })).toEqual([true, true]);
    expect(asked).toEqual([]);
  });

  test("a SOCKS5 proxy is given the name to resolve", async () => {
    const asked = [];
    const proxy = `socks5://127.0.0.1:${await listening(socksProxy(apiPort(), asked))}`;
    expect(await bothRead(west({ ...byName(), "proxy-url": proxy }))).toEqual([true, true]);
    expect(new Set(asked)).toEqual(new Set(["api.invalid"]));
  });
});

describe("credential plugins", () => {
  test("are told the same about the cluster", async () => {
    const cluster = {
      "certificate-authority": file("ca.pem", servers.source.authority.cert),
      "certificate-authority-data": undefined,
      extensions: [{ name: "client.authentication.k8s.io/exec", extension: { audience: "prod" } }],
    };
    const env = west(
      cluster,
      plugin(`echo "$KUBERNETES_EXEC_INFO" >> ${file("info", "")}`, { provideClusterInfo: true }),
    );
    expect(await bothRead(env)).toEqual([true, true]);
    const [first, ...others] = readFileSync(file("info"), "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    expect(first.spec.cluster).toMatchObject({ config: { audience: "prod" } });
    expect(others).toEqual([first]);
  });

  test("are not run beside a token", async () => {
    expect(await bothRead(west({}, { ...ADMIN, ...plugin("exit 1") }))).toEqual([true, true]);
  });

  test("have their messages shown to the operator, and not to viewers", async () => {
    const message = "The SSO session has expired. Run aws sso login.";
    const env = west({}, plugin(`echo '${message}' >&2; exit 255`));
    expect((await runProgram("kubectl", ["get", "services"], env)).stderr).toContain(message);
    const { stdout, stderr } = await mirrorpath([...DIAGNOSE, "-o", "json"], env);
    expect([stdout.includes("SSO"), stderr.includes(message)]).toEqual([false, true]);
    const { notice } = await stateOf(await dashboardOn(env), "west");
    expect(notice.cause).toBe(
      "The credential plugin sh failed with exit code 255. Its messages are in mirrorpath's terminal or log.",
    );
  });

  test.skipIf(process.platform !== "linux").each([
    ["IfAvailable", 'test -t 0 && read code && test "$code" = 42'],
    ["Never", "test ! -t 0"],
  ])(
    "on a terminal get more time than --timeout, and its input unless the mode is Never: %s",
    async (interactiveMode, reading) => {
      const env = west({}, plugin(`printf "Code: " >&2 && ${reading} && sleep 3 || exit 1`, { interactiveMode }));
      for (const command of [
        "kubectl get services -A",
        `${process.execPath} ${CLI} ${DIAGNOSE.join(" ")} --timeout 2`,
      ]) {
        const { stdout } = await runProgram(
          "sh",
          ["-c", `echo 42 | script --quiet --command '${command}' /dev/null`],
          env,
        );
        expect(stdout).toMatch(/Code: [^]*podinfo-east/);
      }
    },
  );

  test("an auth-provider token that has expired says how to renew it", async () => {
    const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
    const config = {
      "client-id": "kubectl",
      "idp-issuer-url": `https://127.0.0.1:${await freePort()}`,
      "id-token": `${part({})}.${part({ exp: 1 })}.c2ln`,
    };
    const env = west({}, { "auth-provider": { name: "oidc", config } });
    expect((await runProgram("kubectl", ["get", "services"], env)).stderr).toContain("No valid id-token");
    const { status, stdout, stderr } = await mirrorpath(DIAGNOSE, env);
    expect([status, stdout + stderr]).toEqual([
      2,
      expect.stringContaining("has expired. Run kubectl --context west get namespaces"),
    ]);
  });
});

describe("a running dashboard", () => {
  test("follows a server's new address, and reads a context that is added for a Link", async () => {
    const dashboard = await dashboardOn(west({ server: `https://127.0.0.1:${await freePort()}` }));
    expect((await stateOf(dashboard, "west")).state).toBe("unreachable");
    west({});
    await expect.poll(() => stateOf(dashboard, "west")).toMatchObject({ state: "ready" });
    writeKubeconfig(file("variant"), { west: servers.admin(servers.source), east: servers.admin(servers.target) });
    await expect.poll(async () => (await dashboard.report()).mirrors[0].status).toBe("untested");
  });

  test("lists a kind that is taken out of its role as not read, and reads it again once it is back", async () => {
    const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "lister" } };
    // Without watches, a change of the role shows within seconds.
    const rules = (without) =>
      clusterWideRules().map((rule) => ({
        ...rule,
        verbs: ["list"],
        resources: rule.resources.filter((one) => one !== without),
      }));
    const role = { ...rbac, kind: "ClusterRole", rules: rules() };
    const { api } = servers.source;
    await api.create(role);
    await api.create({
      ...rbac,
      kind: "ClusterRoleBinding",
      roleRef: { kind: "ClusterRole", name: "lister" },
      subjects: [{ kind: "User", name: "viewer" }],
    });
    const dashboard = await dashboardOn(west({}, { token: TOKENS.viewer }));
    const expectNodes = (Node) =>
      expect.poll(() => stateOf(dashboard, "west")).toMatchObject({ state: "ready", reads: { Node } });
    await expectNodes("read");
    await api.patch(role, { rules: rules("nodes") });
    await expectNodes("forbidden");
    await api.patch(role, { rules: rules() });
    await expectNodes("read");
  });

  test("is stale from the moment that it wakes from a sleep, until its watches have resumed", async () => {
    // A STAND-IN for a sleep: the wall clock runs on, and the monotonic one does not.
    const sleeper = `import { existsSync } from "node:fs";
      const Real = Date, real = Date.now, now = () => real() + (existsSync(${JSON.stringify(file("slept"))}) ? 3_600_000 : 0);
      Real.now = now;
      globalThis.Date = new Proxy(Real, { construct: (_, given) => new Real(...(given.length ? given : [now()])) });`;
    const dashboard = await dashboardOn({ ...west({}), NODE_OPTIONS: `--import=${file("sleeper.mjs", sleeper)}` });
    await expect.poll(() => stateOf(dashboard, "west")).toMatchObject({ state: "ready" });
    file("slept", "");
    expect(await stateOf(dashboard, "west")).toMatchObject({
      state: "stale",
      notice: { cause: expect.stringContaining("slept") },
    });
    await expect.poll(() => stateOf(dashboard, "west")).toMatchObject({ state: "ready" });
  });
});
