import { readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { delimiter, join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { verdictOf } from "../scenarios/edits";
import { service } from "../scenarios/manifest";
import { nodePortPair } from "../scenarios/pairs";
import { TOKENS } from "../support/api-server";
import { certify } from "../support/certificates";
import { writeKubeconfig } from "../support/kubeconfig";
import { linkCrd } from "../support/crds";
import { mirrorpath, startDashboard } from "../support/programs";
import { installLinkCrd, ServerPair } from "../support/server-pair";
import { freePort, listen } from "../support/sockets";

const servers = new ServerPair();
const file = (name) => join(servers.folder, name);
const statesOf = ({ clusters }) => Object.fromEntries(clusters.map(({ name, state }) => [name, state]));

function contexts(entries) {
  return writeKubeconfig(file("variant"), entries);
}

function westAs(user, cluster = {}) {
  return contexts({
    west: { cluster: { ...servers.source.entry, ...cluster }, user },
    east: servers.admin(servers.target),
  });
}

function plugin(script) {
  writeFileSync(file("plugin"), `#!/bin/sh\necho run >>${file("plugin-runs")}\n${script}\n`, { mode: 0o755 });
  writeFileSync(file("plugin-runs"), "");
  return {
    exec: {
      apiVersion: "client.authentication.k8s.io/v1",
      command: "./plugin",
      env: [{ name: "GIVEN", value: TOKENS.admin }],
    },
  };
}

async function listening(server) {
  const listener = await listen(server);
  onTestFinished(listener.close);
  return listener;
}

async function expectHealthy(env, args = []) {
  const { report, stderr } = await servers.diagnose(args, env);
  expect(stderr).toBe("");
  expect(verdictOf(report)).toEqual(["untested"]);
  return report;
}

beforeAll(() => servers.load(nodePortPair()));

describe("the kubeconfig's own auth", () => {
  test("a client certificate in files beside it", async () => {
    const { cert, key } = await certify("O=system:masters, CN=someone", { issuer: servers.source.authority });
    writeFileSync(file("me.crt"), cert);
    writeFileSync(file("me.key"), key);
    await expectHealthy(westAs({ "client-certificate": "me.crt", "client-key": "me.key" }));
  });

  test("a token file", async () => {
    writeFileSync(file("token"), `${TOKENS.admin}\n`);
    await expectHealthy(westAs({ tokenFile: "token" }));
  });

  test("an exec plugin, run once for all requests", async () => {
    await expectHealthy(
      westAs(plugin(`test -n "$KUBERNETES_EXEC_INFO" && printf '{"status":{"token":"%s"}}' "$GIVEN"`)),
    );
    expect(readFileSync(file("plugin-runs"), "utf8")).toBe("run\n");
  });

  test("a proxy URL", async () => {
    const proxy = await listening(
      createHttpServer().on("connect", (_, client) => {
        const upstream = connect(Number(new URL(servers.source.api.url).port), "127.0.0.1").on("error", () =>
          client.destroy(),
        );
        client.write("HTTP/1.1 200 OK\r\n\r\n");
        client.pipe(upstream).pipe(client);
      }),
    );
    await expectHealthy(westAs({ token: TOKENS.admin }, { "proxy-url": `http://127.0.0.1:${proxy.port}` }));
    expect(proxy.connections()).toBeGreaterThan(0);
  });

  test("several files that repeat names: the first wins", async () => {
    const second = writeKubeconfig(file("second"), { west: { cluster: { server: "https://127.0.0.1:1" }, user: {} } });
    await expectHealthy({ KUBECONFIG: [file("missing"), servers.env.KUBECONFIG, second.KUBECONFIG].join(delimiter) });
  });
});

describe("which contexts are read", () => {
  test("the current one, and only those others that match a Link", async () => {
    const bystander = await listening(createServer());
    const env = contexts({
      "kind-west": servers.admin(servers.source),
      production: { cluster: { server: `https://127.0.0.1:${bystander.port}` }, user: {} },
      "kind-east": servers.admin(servers.target),
    });
    expect(statesOf(await expectHealthy(env))).toEqual({ "kind-west": "ready", "kind-east": "ready" });
    expect(bystander.connections()).toBe(0);
  });

  test("one of any name, with --target", async () => {
    const env = contexts({ a: servers.admin(servers.source), b: servers.admin(servers.target) });
    expect(verdictOf((await servers.diagnose([], env)).report)).toEqual(["unknown"]);
    await expectHealthy(env, ["--target", "east=b"]);
  });
});

describe("a cluster that cannot be read", () => {
  test.each([
    [
      "an expired token",
      () => westAs({ token: "expired-never-shown" }),
      /Cannot sign in to `west`.*expired.*Sign in again/s,
    ],
    ["a refused list", () => westAs({ token: TOKENS.viewer }), /Not allowed to read `west`.*cannot list.*ClusterRole/s],
    [
      "another authority",
      () => westAs({ token: TOKENS.admin }, { "certificate-authority-data": btoa(servers.target.authority.cert) }),
      /Cannot connect to `west`.*certificate/,
    ],
    [
      "a missing key file",
      () => westAs({ "client-certificate": "gone.crt", "client-key": "gone.key" }),
      /Cannot sign in to `west`.*gone\.crt/s,
    ],
    [
      "a plugin that fails",
      () => westAs(plugin('echo "$GIVEN"; echo "$GIVEN" >&2; exit 3')),
      /plugin failed with exit code 3/,
    ],
    ["a plugin that prints a bare token", () => westAs(plugin('echo "$GIVEN"')), /printed no ExecCredential/],
    ["a plugin that hangs", () => westAs(plugin("exec sleep 600")), /gave no answer within 2 s/, ["--timeout", "2"]],
    [
      "a closed port",
      async () => westAs({}, { server: `https://127.0.0.1:${await freePort()}` }),
      /Cannot connect to `west`.*refused the connection/,
    ],
    [
      "a web server",
      async () =>
        westAs(
          {},
          { server: `http://127.0.0.1:${(await listening(createHttpServer((_, reply) => reply.end("<html>")))).port}` },
        ),
      /does not answer as a Kubernetes API server/,
    ],
  ])("%s is named with its next step", async (_, makeEnv, message, flags = []) => {
    const { status, stdout, stderr } = await mirrorpath(["diagnose", "--probes", "off", ...flags], await makeEnv());
    expect(stderr).toMatch(message);
    expect(stdout + stderr).not.toMatch(/never-shown|\n\s+at /);
    expect(status).toBe(2);
  });

  test("one that never answers holds up no other", async () => {
    const silent = await listening(createServer());
    const env = contexts({
      hung: { cluster: { server: `https://127.0.0.1:${silent.port}` }, user: {} },
      west: servers.admin(servers.source),
      east: servers.admin(servers.target),
    });
    const all = ["hung", "west", "east"].flatMap((name) => ["--context", name]);
    const dashboard = await startDashboard([...all, "--probes", "off", "--timeout", "3600"], env);
    onTestFinished(dashboard.stop);
    await expect
      .poll(async () => statesOf(await dashboard.report()))
      .toEqual({ hung: "loading", west: "ready", east: "ready" });

    const { report, status } = await servers.diagnose(all, env);
    expect(statesOf(report)).toEqual({ hung: "unreachable", west: "ready", east: "ready" });
    expect([status, report.headline.status, ...verdictOf(report)]).toEqual([0, "unknown", "untested"]);
  });

  test("a refused kind leaves its rules not evaluated, with the permission that would help", async () => {
    const { api } = servers.target;
    const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "viewer" } };
    await api.create({
      ...rbac,
      kind: "ClusterRole",
      rules: [{ apiGroups: [""], resources: ["services", "endpoints", "nodes"], verbs: ["list"] }],
    });
    await api.create({
      ...rbac,
      kind: "ClusterRoleBinding",
      roleRef: { kind: "ClusterRole", name: "viewer" },
      subjects: [{ kind: "User", name: "viewer" }],
    });
    const env = contexts({
      west: servers.admin(servers.source),
      east: { cluster: servers.target.entry, user: { token: TOKENS.viewer } },
    });
    const report = await expectHealthy(env);
    expect(report.notEvaluated).toContainEqual(
      expect.objectContaining({
        cluster: "east",
        kind: "Pod",
        permission: "get, list and watch pods in all namespaces",
        codes: expect.arrayContaining(["gateway-no-proxy"]),
      }),
    );

    // This role may list and not watch. Changes are seen all the same, and so is the end of the role.
    const dashboard = await startDashboard(["--probes", "off"], env);
    onTestFinished(dashboard.stop);
    await expect.poll(async () => verdictOf(await dashboard.report())).toEqual(["untested"]);
    await servers.paste("kubectl --context east -n test scale deployment podinfo --replicas=0");
    await expect.poll(async () => (await dashboard.report()).mirrors[0].status).toBe("failing");
    await servers.paste("kubectl --context east delete clusterrolebinding viewer");
    await expect.poll(async () => statesOf(await dashboard.report()).east).toBe("stale");
    await servers.load(nodePortPair());
  });

  test("a token that is renewed in the kubeconfig is picked up", async () => {
    const dashboard = await startDashboard(["--probes", "off"], westAs({ token: "expired" }));
    onTestFinished(dashboard.stop);
    await expect.poll(async () => statesOf(await dashboard.report())).toEqual({ west: "unauthorized" });
    westAs({ token: TOKENS.admin });
    await expect.poll(async () => statesOf(await dashboard.report())).toEqual({ west: "ready", east: "ready" });
  });
});

describe("listing and watching", () => {
  test("a list of several pages is read whole", async () => {
    const { metadata } = nodePortPair().source.find("Service", "podinfo-east");
    const many = Array.from({ length: 520 }, (_, index) =>
      service("test", `many${index}-east`, { clusterIP: "None" }, { labels: metadata.labels }),
    );
    await Promise.all(many.map((object) => servers.source.api.create(object)));
    expect((await servers.diagnose()).report.mirrors).toHaveLength(521);
    await servers.load(nodePortPair());
  });

  test("a killed API server is stale, and catches up by itself", async () => {
    const dashboard = await startDashboard(["--probes", "off"], servers.env);
    onTestFinished(dashboard.stop);
    const verdict = async () => verdictOf(await dashboard.report());
    await expect.poll(verdict).toEqual(["untested"]);

    await servers.target.crash();
    await expect.poll(verdict).toEqual(["unknown"]);
    expect(statesOf(await dashboard.report())).toEqual({ west: "ready", east: "stale" });

    await servers.target.resume();
    await expect.poll(verdict).toEqual(["untested"]);
    await servers.paste("kubectl --context east -n test scale deployment podinfo --replicas=0");
    await expect.poll(verdict).toEqual(["failing", "error remote-pods-unready traffic:service>pods"]);
  });

  test("the Link CRD is followed as it goes, and comes back with other versions", async () => {
    await servers.load(nodePortPair());
    const { api } = servers.source;
    const dashboard = await startDashboard(["--probes", "off"], servers.env);
    onTestFinished(dashboard.stop);
    for (const version of ["v1alpha1", "v1alpha2", "v1alpha3"]) {
      await api.delete(linkCrd());
      await expect.poll(async () => (await dashboard.report()).clusters[0].notice?.title).toBe("No Link CRD in `west`");
      await installLinkCrd(api, [version]);
      await api.create({
        ...nodePortPair().source.find("Link", "east"),
        apiVersion: `multicluster.linkerd.io/${version}`,
      });
      await expect.poll(async () => verdictOf(await dashboard.report())).toEqual(["untested"]);
    }
  });
});
