import { expect, test } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import {
  annotatePods,
  editDeployment,
  editLink,
  editService,
  replaceInArgs,
  scale,
  verdictOf,
} from "../scenarios/edits";
import { GATEWAY_HOST, inletsPair, inletsProPair, loadBalancerPair, nodePortPair } from "../scenarios/pairs";
import { server } from "../scenarios/policies";
import { ServerPair } from "../support/server-pair";
import { federatedPair, splitPair } from "../scenarios/modes";
import { SAMPLE_ROOT, UNRELATED_ROOT } from "../scenarios/roots";

const servers = new ServerPair();
const CLIENT = "linkerd-tunnel-client";

const FAULTS = [
  [
    "link-port-wrong",
    "the Service's ports on a node",
    nodePortPair,
    (pair) => {
      editService(pair.source, "probe-east", { ports: [{ name: "mc-probe", port: 4191 }] });
      editLink(pair, { gatewayPort: "4143", probeSpec: { path: "/ready", port: "4191" } });
    },
  ],
  [
    "link-address-differs",
    "a former balancer",
    loadBalancerPair,
    (pair) => editLink(pair, { gatewayAddress: "203.0.113.99" }),
  ],
  [
    "link-address-unresolved",
    "an address with a port",
    loadBalancerPair,
    (pair) => editLink(pair, { gatewayAddress: "203.0.113.10:4143" }),
  ],
  [
    "link-incomplete",
    "no address and no probeSpec",
    loadBalancerPair,
    (pair) => editLink(pair, { gatewayAddress: undefined, probeSpec: undefined }),
  ],
  ["link-identity-wrong", "another name", nodePortPair, (pair) => editLink(pair, { gatewayIdentity: "other.example" })],
  [
    "link-domain-wrong",
    "another domain",
    nodePortPair,
    (pair) => editLink(pair, { targetClusterDomain: "other.example" }),
  ],
  [
    "probe-service-port",
    "the chart's default",
    nodePortPair,
    ({ source }) => editService(source, "probe-east", { ports: [{ name: "mc-probe", port: 4191 }] }),
  ],
  [
    "node-lacks-gateway-pod",
    "a Local policy",
    nodePortPair,
    ({ target }) => editService(target, "linkerd-gateway", { externalTrafficPolicy: "Local" }),
  ],
  [
    "gateway-policy-denies",
    "a Server with no policy",
    nodePortPair,
    ({ target }) => target.add(server(MULTICLUSTER, "linkerd-gateway", 4143)),
  ],
  [
    "remote-policy-denies",
    "a default of deny",
    nodePortPair,
    ({ target }) => annotatePods(target, "podinfo", { "config.linkerd.io/default-inbound-policy": "deny" }),
  ],
  [
    "controller-no-proxy",
    "injection turned off",
    nodePortPair,
    ({ source }) => annotatePods(source, "controller-east", { "linkerd.io/inject": "disabled" }),
  ],
  ["gateway-not-ready", "no replicas", nodePortPair, ({ target }) => scale(target, "linkerd-gateway", 0)],
  [
    "remote-pods-unready",
    "a selector that misses its namesake",
    nodePortPair,
    ({ target }) => editService(target, "podinfo", { selector: { app: "podinfo-v2" } }),
  ],
  [
    "gateway-no-address",
    "a ClusterIP gateway on NodePorts",
    nodePortPair,
    ({ target }) => {
      const ports = target
        .find("Service", "linkerd-gateway")
        .spec.ports.map((port) => ({ ...port, nodePort: undefined }));
      editService(target, "linkerd-gateway", { type: "ClusterIP", ports });
    },
  ],
  [
    "split-port-undefined",
    "a route to port 80",
    splitPair,
    ({ source }) => (source.find("HTTPRoute", "podinfo-split").spec.rules[0].backendRefs[1].port = 80),
  ],
  [
    "split-not-in-effect",
    "a route on port 80",
    splitPair,
    ({ source }) => (source.find("HTTPRoute", "podinfo-split").spec.parentRefs[0].port = 80),
  ],
  [
    "tunnel-disconnected",
    "a control Service that selects nothing",
    inletsPair,
    ({ source }) => editService(source, "linkerd-tunnel-control", { selector: { app: "tunnel-v2" } }),
  ],
  [
    "tunnel-disconnected",
    "a control Service that leads to the data port",
    inletsPair,
    ({ source }) => (source.find("Service", "linkerd-tunnel-control").spec.ports[0].targetPort = 6143),
  ],
  [
    "tunnel-disconnected",
    "an Ingress that names a port which the control Service lacks",
    inletsPair,
    ({ source }) =>
      (source.find("Ingress", "linkerd-tunnel").spec.rules[0].http.paths[0].backend.service.port.number = 80),
  ],
  ["tunnel-disconnected", "no client", inletsPair, ({ target }) => scale(target, CLIENT, 0)],
  [
    "tunnel-port-missing",
    "Pro without the data port",
    inletsProPair,
    ({ target }) => replaceInArgs(target, "gateway-tunnel", "--ports=4143,4191", "--port=4191"),
  ],
  [
    "tunnel-port-missing",
    "the fork without the data port",
    inletsPair,
    ({ target }) => replaceInArgs(target, CLIENT, `tcp:6143=${GATEWAY_HOST}:4143,`, ""),
  ],
  [
    "tunnel-port-missing",
    "a Service without the data port",
    inletsPair,
    (pair) => {
      editService(pair.source, "linkerd-tunnel-data", { clusterIP: "10.43.9.9", ports: [{ port: 6191 }] });
    },
  ],
  [
    "tunnel-upstream-wrong",
    "Pro with another host",
    inletsProPair,
    ({ target }) => replaceInArgs(target, "gateway-tunnel", GATEWAY_HOST, "podinfo.test"),
  ],
  [
    "tunnel-upstream-wrong",
    "strict forwarding",
    inletsPair,
    ({ target }) => replaceInArgs(target, CLIENT, "--strict-forwarding=false", ""),
  ],
  [
    "tunnel-port-as-http",
    "a server outside",
    inletsProPair,
    ({ target }) => {
      editDeployment(target, "gateway-tunnel", (_, container) => {
        container.image = "ghcr.io/cubed-it/inlets:4.0.0";
        container.command = [
          "inlets",
          "client",
          "-r",
          "wss://198.51.100.7",
          "--strict-forwarding=false",
          "-u",
          `tcp:4143=${GATEWAY_HOST}:4143,${GATEWAY_HOST}:4191`,
        ];
      });
    },
  ],
];

test.each(FAULTS)(
  "%s (%s): the fix mends it and adds nothing, and the undo brings it back",
  async (code, _, build, breakIt) => {
    const pair = build();
    breakIt(pair);
    await servers.load(pair);
    const codes = async () => (await servers.diagnose()).report.findings.map((finding) => finding.code);
    const { report } = await servers.diagnose();
    const [fix] = report.findings.find((finding) => finding.code === code).fixes;
    const before = report.findings.map((finding) => finding.code);

    await servers.run(fix.steps);
    expect(await codes()).toEqual(before.filter((one) => one !== code));
    await servers.run(fix.undo);
    expect(await codes()).toEqual(before);
  },
);

test("a patch by index refuses to run once the arguments have moved", async () => {
  const pair = inletsPair();
  replaceInArgs(pair.target, CLIENT, `${GATEWAY_HOST}:4143`, "podinfo.test:9898");
  await servers.load(pair);
  const { report } = await servers.diagnose();
  await servers.paste(
    `kubectl --context home -n inlets patch deployment ${CLIENT} --type=json -p '[{"op":"add","path":"/spec/template/spec/containers/0/args/1","value":"--insecure"}]'`,
  );
  await expect(servers.run(report.findings[0].fixes[0].steps)).rejects.toThrow();
  expect(verdictOf((await servers.diagnose()).report)).toEqual(verdictOf(report));
});

async function firstFixOf(pair, code) {
  await servers.load(pair);
  const { report } = await servers.diagnose();
  return report.findings.find((finding) => finding.code === code).fixes[0];
}

test("a headless member is made anew with a ClusterIP and all its other fields, and the undo takes that off again", async () => {
  const pair = federatedPair();
  editService(pair.source, "podinfo", { clusterIP: "None", internalTrafficPolicy: "Local" });
  delete pair.source.find("Service", "podinfo-federated").metadata.annotations[
    "multicluster.linkerd.io/local-discovery"
  ];
  const fix = await firstFixOf(pair, "federated-member-absent");
  const spec = async () =>
    (await servers.source.api.list("v1", "Service")).find(({ metadata }) => metadata.name === "podinfo").spec;
  await servers.run(fix.steps);
  expect(await spec()).toMatchObject({ clusterIP: expect.stringMatching(/^\d/), internalTrafficPolicy: "Local" });
  await servers.run(fix.undo);
  expect(await spec()).toMatchObject({ clusterIP: "None" });
});

test("installs that were rendered from the chart get both roots with kubectl alone", async () => {
  const pair = loadBalancerPair({}, { roots: UNRELATED_ROOT });
  for (const [cluster, root] of [
    [pair.source, SAMPLE_ROOT],
    [pair.target, UNRELATED_ROOT],
  ]) {
    const config = cluster.find("ConfigMap", "linkerd-config");
    config.metadata.annotations = { "linkerd.io/created-by": "linkerd/helm edge-26.8.3" };
    config.data.values += `identityTrustAnchorsPEM: ${JSON.stringify(root)}\n`;
  }
  const fix = await firstFixOf(pair, "roots-not-shared");
  // The stand-in injector is ready at once.
  const run = (steps) => servers.run(steps.filter(({ isReadOnly }) => !isReadOnly));
  await run(fix.steps);
  expect(verdictOf((await servers.diagnose()).report)).toEqual(["untested"]);
  await run(fix.undo);
  expect((await servers.diagnose()).report.findings).toMatchObject([{ code: "roots-not-shared" }]);
});
