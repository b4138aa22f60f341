// The single objects and optional kinds that a live cluster is asked for, and the fixes that rest on them.
import { expect, test } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import { editLink, scale, verdictOf } from "../scenarios/edits";
import { deployment } from "../scenarios/manifest";
import { httpRoute, networkPolicy, splitPair } from "../scenarios/modes";
import { flatPair, loadBalancerPair } from "../scenarios/pairs";
import { frpPair } from "../scenarios/relays";
import { mirrorpath, startDashboard } from "../support/programs";
import { ServerPair } from "../support/server-pair";

const servers = new ServerPair();
const codes = async () => (await servers.diagnose()).report.findings.map(({ code }) => code);
const configMap = (namespace, name, data) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace },
  data,
});

function behindNginx(settings) {
  const pair = loadBalancerPair();
  const container = {
    name: "controller",
    image: "registry.k8s.io/ingress-nginx/controller:v1.11.0",
    args: ["--configmap=$(POD_NAMESPACE)/settings"],
  };
  const spec = {
    ingressClassName: "nginx",
    defaultBackend: { service: { name: "podinfo-east", port: { number: 9898 } } },
  };
  const ingress = {
    apiVersion: "networking.k8s.io/v1",
    kind: "Ingress",
    metadata: { name: "shop", namespace: "test" },
    spec,
  };
  pair.source.add(deployment("edge", "nginx", container), configMap("edge", "settings", settings), ingress);
  return pair;
}

function changed(pair, change) {
  change(pair);
  return pair;
}

const gatewayOf = ({ target }) => target.find("Service", "linkerd-gateway");

test.each([
  ["ingress-bypasses-service", () => behindNginx({})],
  [
    "split-backend-empty",
    () =>
      changed(splitPair(httpRoute("podinfo", { podinfo: undefined, "podinfo-east": 3 })), ({ source }) =>
        scale(source, "podinfo", 0),
      ),
  ],
  [
    "network-blocked",
    () =>
      changed(loadBalancerPair(), ({ target }) =>
        target.add(networkPolicy("test", { ingress: [{ from: [{ podSelector: {} }] }] })),
      ),
  ],
  ["network-blocked", () => changed(loadBalancerPair(), ({ target }) => target.add(networkPolicy(MULTICLUSTER, {})))],
  [
    "balancer-alters-stream",
    () =>
      changed(
        loadBalancerPair(),
        (pair) =>
          (gatewayOf(pair).metadata.annotations["service.beta.kubernetes.io/aws-load-balancer-proxy-protocol"] = "*"),
      ),
  ],
  ["credentials-missing", () => editLink(loadBalancerPair(), { clusterCredentialsSecret: "east" })],
  ["discovery-secret-invalid", () => flatPair()],
])("%s (%#): the fix mends it, and the undo brings it back", async (code, build) => {
  await servers.load(build());
  const { findings } = (await servers.diagnose()).report;
  expect(findings.map((finding) => finding.code)).toEqual([code]);
  const [{ steps, undo }] = findings[0].fixes;
  await servers.run(steps);
  expect(await codes()).toEqual([]);
  await servers.run(undo);
  expect(await codes()).toEqual([code]);
});

test("Cilium's settings are found in any namespace, and its patch applies", async () => {
  const pair = loadBalancerPair();
  pair.source.add(configMap("cilium", "cilium-config", { "kube-proxy-replacement": "true" }));
  await servers.load(pair);
  const [{ code, fixes }] = (await servers.diagnose()).report.findings;
  expect(code).toBe("socket-lb-rewrite");
  // The other steps restart agents, which this cluster does not have.
  await servers.run(fixes[0].steps.slice(0, 1));
  expect(await codes()).toEqual([]);
});

test("an ingress controller's settings are watched by name, also when they lose the one entry that is kept", async () => {
  await servers.load(behindNginx({ "service-upstream": "true" }));
  const dashboard = await startDashboard(["--probes", "off"], servers.env);
  try {
    await expect.poll(async () => verdictOf(await dashboard.report())).toEqual(["untested"]);
    await servers.source.api.patch(configMap("edge", "settings"), { data: { "service-upstream": null } });
    await expect
      .poll(async () => verdictOf(await dashboard.report()))
      .toEqual(["degraded", "warning ingress-bypasses-service traffic:client>mirror"]);
  } finally {
    await dashboard.stop();
  }
});

test("a relay's file is read by name, and its token is not kept", async () => {
  await servers.load(frpPair());
  expect(verdictOf((await servers.diagnose()).report)).toEqual(["untested"]);
  expect((await mirrorpath(["snapshot", "--probes", "off"], servers.env)).stdout).not.toContain("sample-relay-secret");
});

test("the control plane's namespace is asked for Secrets only where there is remote discovery", async () => {
  const searchedIn = async (pair) => {
    await servers.load(pair);
    const { clusters } = JSON.parse((await mirrorpath(["snapshot", "--probes", "off"], servers.env)).stdout);
    return clusters[0].searched
      .filter(({ kind, namespace }) => kind === "Secret" && namespace === "linkerd")
      .map(({ name }) => name);
  };
  expect(await searchedIn(loadBalancerPair())).toEqual([]);
  expect(await searchedIn(flatPair())).toEqual(["", "cluster-credentials-east"]);
});
