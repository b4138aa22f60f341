// Targets that are read with a Link's credentials or a generated kubeconfig, under real RBAC and real tokens.
import { existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import { editLink, scale, verdictOf } from "../scenarios/edits";
import { loadBalancerPair, nodePortPair, settled } from "../scenarios/pairs";
import { TOKENS } from "../support/api-server";
import { FarSidePair, kubeconfigOf, MIRRORPATH } from "../support/far-side";
import { KubeApi } from "../support/kube-api";
import { mirrorpath, runProgram, startDashboard } from "../support/programs";

const servers = new FarSidePair();
const { source, target, folder } = servers;

/** The target listens on loopback, where a real controller could not reach it. Every report rightly warns of that. */
const LOOPBACK = "api-unreachable";
const LOOPBACK_VERDICT = `warning ${LOOPBACK} api:client>service`;

const codesOf = ({ findings }) => findings.map(({ code }) => code);
const withLinks = async () => servers.diagnose(["--link-credentials"], servers.callerOnly);
const summary = ({ clusters }) =>
  clusters.map(({ name, state, reads }) => `${name} ${state}${reads.Node === "read" ? "" : " partly"}`);

async function watching(args) {
  const dashboard = await startDashboard(["--probes", "off", ...args], servers.callerOnly);
  onTestFinished(() => dashboard.stop());
  return { dashboard, clusters: () => expect.poll(async () => summary(await dashboard.report())) };
}

async function serviceWatches(): Promise<number> {
  const metrics = await target.api.call("GET", "/metrics");
  return Number(/^apiserver_longrunning_requests\{.*resource="services".*verb="WATCH".*\} (\d+)/m.exec(metrics)[1]);
}

describe("with a Link's credentials", () => {
  test("a healthy pair has no fault, says what is missing, and never shows the token", async () => {
    const token = await servers.link(loadBalancerPair());
    const { report, status, stdout, stderr } = await withLinks();
    expect([status, ...verdictOf(report)]).toEqual([0, "untested", LOOPBACK_VERDICT]);
    expect(summary(report)).toEqual(["west ready", "east ready partly"]);
    expect(report.links[0].target).toMatchObject({ cluster: "east", note: "Matched by the Link's own credentials." });
    expect(report.clusters[1]).toMatchObject({
      context: null,
      notice: {
        cause: expect.stringContaining("services, endpoints, pods and servers. Policies, routes"),
        command: expect.stringContaining("mirrorpath kubeconfig --context east"),
      },
    });
    expect(report.notEvaluated.flatMap(({ codes }) => codes)).toEqual(
      expect.arrayContaining(["roots-not-shared", "remote-policy-denies"]),
    );

    const text = await mirrorpath(["diagnose", "--probes", "off", "--link-credentials"], servers.callerOnly);
    expect(text.stdout).toContain(report.clusters[1].notice.command);

    const saved = await mirrorpath(["snapshot", "--probes", "off", "--link-credentials"], servers.callerOnly);
    const signature = token.split(".")[2];
    expect(stdout + stderr + text.stdout + saved.stdout + saved.stderr).not.toContain(signature);
    writeFileSync(join(folder, "saved.json"), saved.stdout);
    const replayed = await servers.diagnose(["--from", join(folder, "saved.json")]);
    expect(replayed.report.clusters[1]).toEqual(report.clusters[1]);
    expect(summary((await servers.diagnose([], servers.callerOnly)).report)).toEqual(["west ready"]);
  });

  test("a Server whose authorizations cannot be read is not taken for a denial", async () => {
    const pair = nodePortPair();
    pair.target.add({
      apiVersion: "policy.linkerd.io/v1beta3",
      kind: "Server",
      metadata: { name: "podinfo", namespace: "test" },
      spec: { podSelector: {}, port: 9898 },
    });
    await servers.link(pair);
    expect(codesOf((await servers.diagnose()).report)).toEqual(["remote-policy-denies", LOOPBACK]);
    expect(codesOf((await withLinks()).report)).toEqual([LOOPBACK]);
  });

  test.each([
    ["link-port-wrong", (pair) => editLink(pair, { gatewayPort: "4144" })],
    ["gateway-not-ready", (pair) => scale(pair.target, "linkerd-gateway", 0)],
    ["remote-pods-unready", (pair) => scale(pair.target, "podinfo", 0)],
  ])("%s is found, and each command names its context", async (code, change) => {
    const pair = loadBalancerPair();
    change(pair);
    await servers.link(settled(pair));
    const { findings } = (await withLinks()).report;
    expect(findings.map((finding) => finding.code)).toEqual([code, LOOPBACK]);
    for (const { cluster, command } of findings[0].fixes.flatMap(({ steps }) => steps))
      expect(command).toMatch(new RegExp(`^kubectl --context ${cluster} `));
  });

  test("a kubeconfig in a Secret cannot run a command or read a file", async () => {
    await servers.link(loadBalancerPair());
    const [ran, tokenFile, authorityFile] = ["ran", "token", "ca.crt"].map((name) => join(folder, name));
    writeFileSync(tokenFile, TOKENS.admin);
    writeFileSync(authorityFile, target.authority.cert);
    const credential = { apiVersion: "client.authentication.k8s.io/v1", status: { token: TOKENS.admin } };
    const script = `touch ${ran}; echo '${JSON.stringify({ ...credential, kind: "ExecCredential" })}'`;
    const exec = { apiVersion: credential.apiVersion, command: "sh", args: ["-c", script] };
    const byFile = { server: target.api.url, "certificate-authority": authorityFile };
    const path = join(folder, "east");

    for (const [cluster, user, cause] of [
      [target.entry, { tokenFile }, "sets tokenFile, which would read a file"],
      [byFile, { token: TOKENS.admin }, "sets certificate-authority, which would read a file"],
      [target.entry, { exec }, "sets exec, which would run a command"],
    ]) {
      await servers.setCredentials("east", kubeconfigOf("east", cluster, user));
      writeFileSync(path, kubeconfigOf("east", cluster, user));
      for (const flags of [["--link-credentials"], ["--target-kubeconfig", path]]) {
        const { report } = await servers.diagnose(flags, servers.callerOnly);
        expect(summary(report)).toEqual(["west ready", "east unauthorized partly"]);
        expect(report.clusters[1].notice.cause).toContain(cause);
        expect(verdictOf(report)).toEqual(["unknown", LOOPBACK_VERDICT]);
      }
      expect(existsSync(ran)).toBe(false);
      // As the user's own, the same kubeconfig does work.
      expect((await servers.diagnose([], { KUBECONFIG: path })).report.clusters[0].reads.Service).toBe("read");
    }
    expect(existsSync(ran)).toBe(true);
  });

  test("the user's own context comes first, and a Secret that may not be read says so", async () => {
    await servers.link(loadBalancerPair());
    expect(summary((await servers.diagnose(["--link-credentials"])).report)).toEqual(["west ready", "east ready"]);

    const kubeconfig = join(folder, "no-secrets");
    writeFileSync(kubeconfig, kubeconfigOf("west", source.entry, { token: await servers.readerOfCaller() }));
    const { report } = await servers.diagnose(["--link-credentials"], { KUBECONFIG: kubeconfig });
    expect(report.clusters[1].notice.cause).toContain("cluster-credentials-east is forbidden");
  });

  test("Links and their Secrets are followed as they come, change and go", async () => {
    const pair = loadBalancerPair();
    const token = await servers.link(pair);
    const [link, idle] = [pair.source.find("Link", "east"), await serviceWatches()];
    const credentials = (name, user, cluster = target.entry) =>
      servers.setCredentials(name, kubeconfigOf(name, cluster, user));
    await source.api.delete(link);
    const { dashboard, clusters } = await watching(["--link-credentials"]);
    await clusters().toEqual(["west no-links"]);

    await source.api.create(link);
    await clusters().toEqual(["west ready", "east ready partly"]);
    await credentials(
      "east",
      { token },
      { ...target.entry, "certificate-authority-data": btoa(source.authority.cert) },
    );
    await clusters().toEqual(["west ready", "east unreachable partly"]);
    await credentials("east", { token: "revoked" });
    await clusters().toEqual(["west ready", "east unauthorized partly"]);

    // A second Link to the same cluster shares it, and lends it credentials that work.
    await credentials("spare", { token });
    const spare = {
      ...link,
      metadata: { name: "spare", namespace: MULTICLUSTER },
      spec: { ...link.spec, targetClusterName: "spare", clusterCredentialsSecret: "cluster-credentials-spare" },
    };
    await source.api.create(spare);
    await clusters().toEqual(["west ready", "east ready partly"]);
    expect((await dashboard.report()).links.map(({ target }) => target.cluster)).toEqual(["east", "east"]);
    await expect.poll(serviceWatches).toBe(idle + 1);

    await Promise.all([source.api.delete(link), source.api.delete(spare)]);
    await clusters().toEqual(["west no-links"]);
    await expect.poll(serviceWatches).toBe(idle);
  });
});

describe("with a generated kubeconfig", () => {
  const generate = (...args) => mirrorpath(["kubeconfig", "--context", "east", ...args], servers.env);
  const stored = async () =>
    (await source.api.call("GET", "/api/v1/namespaces/mirrorpath/secrets/mirrorpath-targets")).data;

  beforeAll(async () => {
    await servers.link(loadBalancerPair());
    await source.api.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "mirrorpath" } });
  });

  test("without the account, or its binding, the error gives the command that makes it", async () => {
    const mend = async (cause) => {
      const { status, stdout, stderr } = await generate();
      expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(cause) });
      await servers.paste(`${MIRRORPATH}\n${/with: (.*)/.exec(stderr)[1]}`);
      await expect.poll(async () => (await generate()).status).toBe(0);
    };
    await mend("east has no read-only account");
    await servers.paste("kubectl --context east delete clusterrolebinding mirrorpath-reader");
    await mend("ClusterRole or binding is missing");
  });

  test("the notice's commands give a whole view, by an account that writes nothing and reads no Secret", async () => {
    await servers.paste(`${MIRRORPATH}\n${(await withLinks()).report.clusters[1].notice.command}`);
    const text = atob((await stored()).east);
    expect(text).not.toContain(TOKENS.admin);
    const path = join(folder, "generated");
    writeFileSync(path, text);
    const { report } = await servers.diagnose(["--link-credentials", "--target-kubeconfig", path], servers.callerOnly);
    const own = (await servers.diagnose()).report;
    expect(report.clusters).toEqual([own.clusters[0], { ...own.clusters[1], context: null }]);
    expect([report.mirrors, report.notEvaluated]).toEqual([own.mirrors, own.notEvaluated]);

    const reader = new KubeApi(target.api.url, target.authority.cert, load(text).users[0].user.token);
    await expect(reader.call("GET", "/api/v1/secrets")).rejects.toThrow("403");
    await expect(reader.delete({ ...loadBalancerPair().target.find("Service", "podinfo") })).rejects.toThrow("403");
    const review = { kind: "SelfSubjectRulesReview", spec: { namespace: "mirrorpath-reader" } };
    const { status } = await reader.call("POST", "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", review);
    // Everyone may ask what they may do.
    const rules = status.resourceRules.filter(({ resources }) => !resources[0].startsWith("selfsubject"));
    expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(["get", "list", "watch"]));
    expect(rules.flatMap(({ resources }) => resources).filter((name) => /secrets|[*/]/.test(name))).toEqual([]);
  });

  test("a second target leaves the first in the Secret, and making one again replaces it", async () => {
    const apply = (flags) =>
      servers.paste(
        `${MIRRORPATH}\nmirrorpath kubeconfig --context east ${flags} | kubectl --context west apply --server-side -f -`,
      );
    await apply("");
    await apply("--name arn:aws:eks/north");
    await apply("--api-server-address https://east.example:6443");
    const data = await stored();
    expect(Object.keys(data)).toEqual([expect.stringMatching(/^arn_aws_eks_north-/), "east"]);
    expect(atob(data.east)).toContain("server: https://east.example:6443");
  });

  test("it warns of loopback, and refuses what would not be read, or a terminal", async () => {
    expect((await generate()).stderr).toContain("is a loopback address");
    expect((await generate("--api-server-address", "https://east.example")).stderr).toBe("");
    expect(await generate("--api-server-address", "http://east.example")).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining("plain http"),
    });
    const inTerminal = `${process.execPath} bin/mirrorpath.js kubeconfig --context east`;
    const { stdout } = await runProgram("script", ["-qc", inTerminal, "/dev/null"], servers.env);
    expect(stdout.trim()).toMatch(/^mirrorpath: .* is not printed to a terminal[^\n]*$/);
  });

  test("a mounted Secret is followed as it appears, changes and empties, and its Links are not", async () => {
    const { stdout: good } = await generate("--output", "kubeconfig");
    const mount = join(folder, "mount");
    let version = 0;
    /** Writes as a kubelet does: a new folder, and then one symlink swapped. */
    const project = (text) => {
      const dated = `..${++version}`;
      mkdirSync(join(mount, dated), { recursive: true });
      if (text) writeFileSync(join(mount, dated, "east"), text);
      symlinkSync(dated, join(mount, "..data_tmp"));
      renameSync(join(mount, "..data_tmp"), join(mount, "..data"));
      if (version === 1) symlinkSync("..data/east", join(mount, "east"));
    };
    await servers.linkOnward();
    const idle = await serviceWatches();
    const { dashboard, clusters } = await watching(["--link-credentials", "--target-kubeconfig", mount]);
    await clusters().toEqual(["west ready", "east ready partly"]);

    project(good.replace(/token: .*/, "token: revoked"));
    await clusters().toEqual(["west ready", "east unauthorized partly"]);
    await expect.poll(serviceWatches).toBe(idle);
    project(good);
    await clusters().toEqual(["west ready", "east ready"]);
    project("users: [");
    await expect.poll(async () => (await dashboard.report()).clusters[1].notice?.cause).toContain(join(mount, "east"));

    // Even with credentials that could read the onward Link's Secret.
    project(kubeconfigOf("east", target.entry, { token: TOKENS.admin }));
    await clusters().toEqual(["west ready", "east ready"]);
    const once = await servers.diagnose(["--link-credentials", "--target-kubeconfig", mount], servers.callerOnly);
    expect(once.report.links.map(({ name, target }) => [name, target.cluster])).toEqual([
      ["east", "east"],
      ["onward", null],
    ]);

    project("");
    await clusters().toEqual(["west ready", "east ready partly"]);
    await expect.poll(serviceWatches).toBe(idle + 1);
  });
});
