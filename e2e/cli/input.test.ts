import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nodePortReport } from "../scenarios/pairs";
import { dumpFlags, dumpText } from "../support/dumps";
import { mirrorpath, scratchFolder } from "../support/programs";

const folder = scratchFolder();
const { source, target } = nodePortReport();
const dumps = dumpFlags(folder, source, target);
let count = 0;

function file(content) {
  const path = join(folder, `file-${count++}`);
  writeFileSync(path, content);
  return path;
}

const asDump = (content) => ["diagnose", "--from", `west=${file(content)}`];
const asKubeconfig = (content, ...more) => ["diagnose", "--kubeconfig", file(content), ...more];
const CONTEXTS = "contexts: [{name: one, context: {cluster: gone}}]";

test.each([
  ["no kubeconfig", ["diagnose"], /There is no kubeconfig.*--kubeconfig/],
  ["a missing kubeconfig", ["serve", "--kubeconfig", "/nowhere/config"], /\/nowhere\/config does not exist/],
  ["a kubeconfig that is no YAML", asKubeconfig("users:\n- token: hunter2\n  a: [\n"), /not valid YAML at line \d/],
  ["a kubeconfig with a token taken for an alias", asKubeconfig("token: *hunter2"), /not valid YAML/],
  ["a kubeconfig of the wrong shape", asKubeconfig("clusters: hunter2"), /malformed at clusters/],
  ["two kubeconfigs in one file", asKubeconfig("apiVersion: v1\nkind: Config\n".repeat(2)), /line 3: duplicated/],
  ["an empty kubeconfig", asKubeconfig(""), /has no contexts/],
  ["no current context", asKubeconfig(CONTEXTS), /no current context. Choose among one/],
  ["an unknown context", asKubeconfig(CONTEXTS, "--context", "two"), /no context "two". Choose among one/],
  [
    "a context without its cluster",
    asKubeconfig(CONTEXTS, "--context", "one"),
    /no http\(s\) server for this context's cluster "gone"/,
  ],
  ["a missing dump", ["diagnose", "--from", "west=/nowhere"], /does not exist.*kubectl get/],
  ["an empty dump", asDump(""), /is empty.*kubectl get/],
  ["table output", asDump("NAME   TYPE\nweb    ClusterIP\n"), /table output/],
  ["other YAML", asDump("password: hunter2"), /none of the Kubernetes objects/],
  ["binary data", asDump(Buffer.from([0, 1, 2, 200])), /not valid YAML/],
  ["a dump that was cut off", asDump(dumpText(source).split("\n").slice(0, 60).join("\n")), /cut off/],
  ["a dump with no name", ["diagnose", "--from", file(dumpText(source))], /--from NAME=/],
  ["two dumps of one name", ["diagnose", ...dumps, ...dumps], /Two clusters are called "west"/],
  [
    "a snapshot from a later release",
    ["diagnose", "--from", file('{"format":"mirrorpath-snapshot","version":99}')],
    /version 99.*Upgrade/,
  ],
  [
    "a damaged snapshot",
    ["diagnose", "--from", file('{"format":"mirrorpath-snapshot","version":1}')],
    /damaged at takenAt/,
  ],
  ["a target that is not read", ["diagnose", ...dumps, "--target", "east=north"], /names no cluster.*west and east/],
  [
    "an unknown mirror",
    ["diagnose", "test/podinf", ...dumps],
    /no mirror test\/podinf. Choose among test\/podinfo-east/,
  ],
  ["words for a name", ["diagnose", "the cart", ...dumps], /not a name or an address/],
  [
    "two namespaces",
    ["diagnose", "test/podinfo-east", "-n", "shop", ...dumps],
    /in namespace test, but you asked for namespace shop/,
  ],
  ["an unknown Link", ["diagnose", "--link", "north", ...dumps], /no Link north. Choose among east/],
  ["a port that the mirror lacks", ["diagnose", "podinfo-east.test:81", ...dumps], /has no port 81/],
  ["a caller with no namespace", ["diagnose", "--caller", "frontend", ...dumps], /NAMESPACE\/WORKLOAD/],
  [
    "an unknown caller",
    ["diagnose", "--caller", "test/front", ...dumps],
    /no running pod in west. Choose among frontend/,
  ],
  ["a caller in the target", ["diagnose", "--caller", "test/podinfo", ...dumps], /no running pod in west/],
  [
    "a caller in a dump without pods",
    [...asDump(dumpText(nodePortReport().source.remove("Pod"))), "--caller", "test/frontend"],
    /needs to read pods, but the pods of west were not read/,
  ],
  ["a request to no mirror", ["diagnose", "--request", "/"], /goes to one mirror/],
  ["a request that would write", ["diagnose", "a/b", "--request", "POST /"], /must have the form/],
  ["a request to a dump", ["diagnose", "a/b", "--request", "/", ...dumps], /needs a live cluster/],
  ["a Prometheus that is no URL", ["diagnose", "--prometheus", "me:hunter2@host"], /needs an http\(s\) URL/],
  ["an unknown flag", ["diagnose", "--nope"], /unknown option/],
  ["an unknown command", ["diagnos"], /no command "diagnos"/],
  ["an open address without consent", ["serve", "--demo", "--host", "0.0.0.0"], /--allow-unauthenticated/],
  ["auth without a token", ["serve", "--demo", "--auth", "token"], /needs a token, in MIRRORPATH_TOKEN/],
])("%s exits 2, with the cause and the next step", async (_, args, message) => {
  const { status, stdout, stderr } = await mirrorpath(args);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/hunter2|\n\s+at |bug in mirrorpath/);
  expect([status, stdout]).toEqual([2, ""]);
});

test("a dump of the target alone says where Links live", async () => {
  const { stdout } = await mirrorpath(["diagnose", ...dumps.slice(2)]);
  expect(stdout).toMatch(/^\? No Links in the dump of `east`\n[^]*kubectl get/);
});
