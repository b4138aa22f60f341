import { describe, expect, test } from "vitest";
import { editLink } from "../scenarios/edits";
import { loadBalancerPair, nodePortPair, nodePortReport } from "../scenarios/pairs";
import { dumpFlags } from "../support/dumps";
import { LINKERD_CHECK, pathWithOwnPrograms, problemsIn } from "../support/own-programs";
import { runProgram, scratchFolder } from "../support/programs";

const folder = scratchFolder();
const PATH = pathWithOwnPrograms(folder);
const recorded = (name) => ["--from", `e2e/recordings/${name}/snapshot.json`];
const kubectl = (...args) => runProgram("kubectl", ["mirrorpath", ...args], { PATH });
const extension = (...args) => runProgram("linkerd-mirrorpath", args, { PATH });

describe("kubectl mirrorpath", () => {
  test("kubectl runs it, and hands on its report and exit code", async () => {
    const { stdout, status } = await kubectl("diagnose", ...recorded("nodeport-report"));
    expect(status).toBe(1);
    expect(stdout).toContain("For one mirror's path: kubectl mirrorpath diagnose NAME");
  });

  test("flags may come before the command", async () => {
    const { stdout } = await kubectl(...recorded("nodeport-report"), "--context=x", "--help", "diagnose");
    expect(stdout).toMatch(/^Usage: kubectl mirrorpath diagnose /);
    expect((await kubectl(...recorded("nodeport-report"), "diagnose", "test/podinfo-east")).status).toBe(1);
    expect((await kubectl("--namespace", "probes", "prober", "manifest")).stdout).toContain("namespace: probes");
  });

  test.each([
    [["--help"], "Usage: kubectl mirrorpath [options]"],
    [["snapshot", "--help"], "kubectl mirrorpath kubeconfig"],
    [["diagnose", "--nonsense"], "See kubectl mirrorpath --help."],
    [["diagnose"], "or try kubectl mirrorpath serve --demo."],
    [["explain", "nonsense"], "kubectl mirrorpath explain lists them all."],
    [["diagnose", "--from", "package.json"], "is not a mirrorpath snapshot"],
  ])("%j names it as it was called", async (args, words) => {
    const { stdout, stderr } = await kubectl(...args);
    expect((stdout + stderr).replace(/\s+/g, " ")).toContain(words);
  });

  test.each([
    [["diagnose", "--as", "jo", ...recorded("nodeport-report")], "--as needs a live cluster"],
    [["serve", "--demo", "--as", "jo"], "--as needs a live cluster"],
    [["snapshot", "--as-group", "ops"], "--as-group needs a user too"],
  ])("%j is refused, not ignored", async (args, words) => {
    expect(await kubectl(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
  });
});

describe("linkerd mirrorpath", () => {
  test("it asks to be run by every linkerd check, and keeps that command out of its help", async () => {
    const { stdout } = await extension("_extension-metadata");
    expect(JSON.parse(stdout)).toEqual({ name: "linkerd-mirrorpath", checks: "always" });
    expect((await extension("--help")).stdout).toMatch(/^Usage: linkerd mirrorpath (?!.*_extension)/s);
  });

  test("check takes what linkerd passes, and what a later linkerd might", async () => {
    const later = ["--api-addr=x:1", "--new=secret", "--newer", "value", "-z"];
    const { stdout, stderr, status } = await extension(...LINKERD_CHECK, ...later, ...recorded("nodeport-report"));
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ success: false, categories: [{ categoryName: "linkerd-mirrorpath" }] });
    expect(problemsIn(stdout)).toEqual(["error: Mirror is outside clusterNetworks (networks-omit-services)"]);
    expect(stderr).toContain("check ignores --new, --newer, -z.");
  });

  test("the table has every check, and the short form only the problems", async () => {
    const table = await extension("check", ...recorded("nodeport-report"));
    expect(table.stdout).toMatch(/^linkerd-mirrorpath\n-{18}\n√ can read the cluster \w+\n/);
    expect(table.stdout).toMatch(/\n× Mirror is outside .*\n {4}.*test\/podinfo-east.*\n {4}see "linkerd mirrorpath /);
    expect(table.stdout).toMatch(/\n\nStatus check results are ×\n$/);
    const short = await extension("check", "-o", "short", ...recorded("nodeport-report"));
    expect(short.stdout).toBe(table.stdout.replace(/^√.*\n/gm, ""));
    expect(await extension("check", "-o", "short", ...recorded("healthy-loadbalancer"))).toMatchObject({
      status: 0,
      stdout: "Status check results are √\n",
    });
  });

  test("the command that it suggests reads and probes as it did", async () => {
    const flags = [
      ...recorded("nodeport-report"),
      "--target",
      "east=west",
      "--probes",
      "off",
      "--prober-namespace",
      "p",
    ];
    expect((await extension("check", ...flags)).stdout).toContain(
      `run: linkerd mirrorpath diagnose --verbose ${flags.join(" ")}\n`,
    );
  });

  test("a path that is not known is a warning", async () => {
    const { stdout, status } = await extension(...LINKERD_CHECK, ...dumpFlags(folder, loadBalancerPair().source));
    expect([status, ...problemsIn(stdout)]).toEqual([0, "warning: every mirror's path is known"]);
  });

  test("a dump without Links does not prove that there are none", async () => {
    const { stdout } = await extension(...LINKERD_CHECK, ...dumpFlags(folder, loadBalancerPair().target));
    expect(problemsIn(stdout)).toEqual(["warning: can read the cluster east"]);
    expect(stdout).not.toContain("no mirrors to check");
  });

  test("an acknowledged error is a warning", async () => {
    const { source, target } = editLink(nodePortPair(), { gatewayPort: "30999" });
    source.find("Link", "east").metadata.annotations = { "mirrorpath/acknowledge": "link-port-wrong" };
    const { stdout, status } = await extension(...LINKERD_CHECK, ...dumpFlags(folder, source, target));
    expect([status, ...problemsIn(stdout)]).toEqual([0, expect.stringMatching(/^warning: .*link-port-wrong/)]);
  });

  test.each([
    [["-n", "test"], 1],
    [["--proxy=true", "--namespace=test"], 1],
    [["--namespace=other"], 0],
    [["--pre"], 0],
  ])("%j finds %i problems", async (flags, count) => {
    const { stdout } = await extension(...LINKERD_CHECK, ...flags, ...recorded("nodeport-report"));
    expect(problemsIn(stdout)).toHaveLength(count);
  });

  test("with no kubeconfig it still answers by the protocol", async () => {
    const { stdout, status } = await extension(...LINKERD_CHECK);
    expect([status, ...problemsIn(stdout)]).toEqual([1, "error: can find the clusters"]);
  });

  test("text from a cluster stays text once linkerd has decoded it", async () => {
    const { source, target } = nodePortReport();
    source.find("Service", "podinfo-east").metadata.name = "podinfo\u001b[2J\n√ fine";
    const { stdout } = await extension(...LINKERD_CHECK, ...dumpFlags(folder, source, target));
    const errors = JSON.parse(stdout).categories[0].checks.map(({ error = "" }) => error);
    expect(errors.join()).toContain("podinfo\\u001b[2J\\u000a√ fine");
  });
});
