// What a real API server lets the chart's service account do.
import { join } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import { namespace } from "../scenarios/manifest";
import { loadBalancerPair } from "../scenarios/pairs";
import { KubeApi } from "../support/kube-api";
import { writeKubeconfig } from "../support/kubeconfig";
import { runProgram } from "../support/programs";
import { ServerPair } from "../support/server-pair";

const servers = new ServerPair();
const ACCOUNT = "/api/v1/namespaces/mirrorpath/serviceaccounts/mirrorpath";
const EVERY_RIGHT = "links.useCredentials=true,links.portForward=true,links.readLogs=true";
const EVERY_OBJECT = [
  "auth.mode=token,auth.tokenSecret.name=sign-in,ingress.enabled=true,ingress.host=paths.test,ingress.tlsSecret=tls",
  "networkPolicy.enabled=true,networkPolicy.from[0].podSelector.matchLabels.app=edge",
  "probers.unmeshed=true,probers.meshed=true",
].join();
/** Every signed-in user may ask who they are and what they may do. Nothing is stored. */
const SELF_REVIEWS = /^selfsubject/;
let token;
let account;

const shell = (commands) => runProgram("bash", ["-eo", "pipefail", "-c", commands], servers.env);
const statusOf = (method, path, body) =>
  account.call(method, path, body).then(
    () => 200,
    ({ message }) => Number(/: (\d{3}) /.exec(message)?.[1]),
  );
const untilReadable = (path) => vi.waitFor(() => account.call("GET", path), { timeout: 45_000 });
const secretsIn = (space) => `/api/v1/namespaces/${space}/secrets`;

async function install(values) {
  const command = `node bin/mirrorpath.js install --image mirrorpath:test --set '${values}' | kubectl apply -f -`;
  // The namespace warns of any Deployment that the restricted profile would refuse.
  expect(await shell(command)).toMatchObject({ status: 0, stderr: "" });
  const { api, authority } = servers.source;
  ({ token } = (await api.call("POST", `${ACCOUNT}/token`, { spec: {} })).status);
  account = new KubeApi(api.url, authority.cert, token);
  await untilReadable("/api/v1/services");
}

async function diagnoseAsAccount() {
  const env = writeKubeconfig(join(servers.folder, "account"), {
    west: { cluster: servers.source.entry, user: { token } },
    east: servers.admin(servers.target),
  });
  return (await servers.diagnose([], env)).report;
}

/** A request for each verb of each resource and subresource that the server has, other than reading. */
async function everyWrite() {
  const { api } = servers.source;
  const { groups } = await api.call("GET", "/apis");
  const bases = ["/api/v1", ...groups.map(({ preferredVersion }) => `/apis/${preferredVersion.groupVersion}`)];
  const methods = { create: "POST", update: "PUT", patch: "PATCH", delete: "DELETE", deletecollection: "DELETE" };
  const lists = await Promise.all(bases.map(async (base) => ({ base, ...(await api.call("GET", base)) })));
  return lists.flatMap(({ base, resources }) =>
    resources
      .filter(({ name }) => !SELF_REVIEWS.test(name))
      .flatMap(({ name, namespaced, verbs }) => {
        const [plural, sub] = name.split("/");
        const scopes = namespaced
          ? ["mirrorpath", MULTICLUSTER, "linkerd", "test"].map((one) => `/namespaces/${one}`)
          : [""];
        const tail = (verb) => (sub ? `/x/${sub}` : ["create", "deletecollection"].includes(verb) ? "" : "/x");
        return verbs
          .filter((verb) => verb in methods)
          .flatMap((verb) => scopes.map((scope) => [methods[verb], `${base}${scope}/${plural}${tail(verb)}`]));
      }),
  );
}

async function writesNotRefused() {
  const writes = await everyWrite();
  expect(writes.length).toBeGreaterThan(500);
  const statuses = await Promise.all(writes.map(([method, path]) => statusOf(method, path)));
  return writes.filter((_, index) => statuses[index] !== 403).map((write) => write.join(" "));
}

async function expectSecretsRefused(...spaces) {
  const paths = spaces.map(secretsIn).flatMap((path) => [path, `${path}?watch=1`, `${path}/linkerd-identity-issuer`]);
  for (const path of ["/api/v1/secrets", ...paths]) expect(await statusOf("GET", path), path).toBe(403);
}

beforeAll(() => servers.load(loadBalancerPair()));

describe("by default", () => {
  beforeAll(() => install("clusterName=west"));

  test("the pod is admitted by the restricted profile, which refuses a laxer one", async () => {
    const { api } = servers.source;
    const { spec } = (await api.call("GET", "/apis/apps/v1/namespaces/mirrorpath/deployments/mirrorpath")).spec
      .template;
    const create = (spec) =>
      api.call("POST", "/api/v1/namespaces/mirrorpath/pods?dryRun=All", { metadata: { name: "trial" }, spec });
    await expect(create(spec)).resolves.toMatchObject({ kind: "Pod" });
    await expect(create({ ...spec, securityContext: {} })).rejects.toThrow(/violates PodSecurity/);
  });

  test("the account can write nothing", async () => expect(await writesNotRefused()).toEqual([]));

  test("it can read no Secret, log or node's kubelet", async () => {
    await expectSecretsRefused("linkerd", MULTICLUSTER, "mirrorpath", "test");
    for (const part of ["log", "exec", "portforward", "proxy"])
      expect(await statusOf("GET", `/api/v1/namespaces/${MULTICLUSTER}/pods/x/${part}`), part).toBe(403);
    expect(await statusOf("GET", "/api/v1/nodes/x/proxy")).toBe(403);
  });

  test("only the rules that need Secrets are not evaluated, and nothing is found for the lack", async () => {
    const { notEvaluated, findings, mirrors } = await diagnoseAsAccount();
    expect(notEvaluated.map(({ cluster, kind }) => [cluster, kind])).toEqual([["west", "Secret"]]);
    expect(findings).toEqual([]);
    expect(mirrors.map(({ status }) => status)).toEqual(["untested"]);
  });
});

describe("with every switch on", () => {
  beforeAll(async () => {
    await install(`${EVERY_RIGHT},${EVERY_OBJECT}`);
    await untilReadable(secretsIn(MULTICLUSTER));
  });

  test("it reads Secrets in the Links' namespace alone", async () => {
    expect(await statusOf("GET", `${secretsIn(MULTICLUSTER)}/cluster-credentials-east`)).toBe(200);
    await expectSecretsRefused("linkerd", "mirrorpath", "kube-system", "test");
  });

  test("it still writes nothing, and may port-forward in two namespaces", async () => {
    expect(await writesNotRefused()).toEqual(
      ["mirrorpath", MULTICLUSTER].map((space) => `POST /api/v1/namespaces/${space}/pods/x/portforward`),
    );
  });

  test("every rule is evaluated", async () => {
    expect(await diagnoseAsAccount()).toMatchObject({ notEvaluated: [], findings: [] });
  });
});

test("uninstall leaves no right behind, without being told the switches", async () => {
  const grants = "kubectl get clusterroles,clusterrolebindings,roles,rolebindings -A -o name";
  expect((await shell(grants)).stdout).toContain("mirrorpath");
  // No controller empties a namespace here, so it would never be gone.
  const ran = await shell("node bin/mirrorpath.js uninstall | kubectl delete --ignore-not-found --wait=false -f -");
  expect(ran).toMatchObject({ status: 0, stdout: expect.stringContaining('namespace "mirrorpath" deleted') });
  expect((await shell(grants)).stdout.match(/mirrorpath:.*/g)).toEqual(
    Array(2).fill("mirrorpath:mirrorpath-ask-probers"),
  );
  await expect.poll(() => statusOf("GET", "/api/v1/services")).toBe(403);
});

test("Helm knows Linkerd's namespace by its label, whatever it is called", async () => {
  const metadata = { name: "mesh", labels: { "linkerd.io/is-control-plane": "true" } };
  await servers.source.api.create({ ...namespace("mesh"), metadata });
  const values = "image.repository=mirrorpath,links.readSecrets=true,links.namespaces={mesh}";
  expect(await shell(`helm install paths chart --dry-run=server --set '${values}'`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("issuer's key"),
  });
});
