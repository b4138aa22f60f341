// Faults and healthy setups whose shape depends on the platform or the tool that runs them.
import { describe, expect, test } from "vitest";
import { diagnose } from "./diagnose";
import {
  annotatePods,
  editDeployment,
  editLink,
  editService,
  fixOf,
  readWhole,
  reportOf,
  scale,
  snapshotOfPair,
  verdict,
  verdictOf,
} from "@/e2e/scenarios/edits";
import { deployment, service } from "@/e2e/scenarios/manifest";
import { EXPORTED, headlessPair } from "@/e2e/scenarios/modes";
import { inletsPair, loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";
import { server } from "@/e2e/scenarios/policies";
import { haproxyPair } from "@/e2e/scenarios/relays";
import { UNRELATED_ROOT } from "@/e2e/scenarios/roots";

const askedBy = (pair, namespace, name) => diagnose(snapshotOfPair(pair), { caller: { namespace, name } });

test("a dump without the export's namespace shows no export to be gone", () => {
  const pair = loadBalancerPair();
  const { objects } = pair.target;
  pair.target.objects = objects.filter(({ metadata }) => metadata.namespace !== "test");
  expect(reportOf(pair)).toMatchObject({
    findings: [],
    mirrors: [
      { status: "unknown", reason: expect.stringContaining("The dump of east has no Service in namespace test") },
    ],
  });
  pair.target.objects = objects.filter(({ kind, metadata }) => metadata.namespace !== "test" || kind === "Pod");
  expect(verdict(pair)).toEqual(["failing", "error mirror-orphaned traffic:gateway>service"]);
});

describe("a caller without a proxy", () => {
  function unmeshedIn(namespace, pair = loadBalancerPair()) {
    pair.source.add(deployment(namespace, "edge", { name: "app", image: "edge:1" }, { meshed: false })).settle();
    return pair;
  }
  const fixIn = (namespace, pair) => fixOf(askedBy(pair, namespace, "edge"), "caller-no-proxy");

  test("in a namespace that the injector never sees is injected by hand", () => {
    const labelled = unmeshedIn("legacy");
    labelled.source.find("Namespace", "legacy").metadata.labels = {
      "config.linkerd.io/admission-webhooks": "disabled",
    };
    expect(fixIn("legacy", labelled)).toContain("inject --manual");
    expect(fixIn("kube-system", unmeshedIn("kube-system"))).toContain("inject --manual");
  });

  test("is annotated where an older or a widened webhook does see it", () => {
    const widened = unmeshedIn("kube-system");
    widened.source.find("ConfigMap", "linkerd-config").data.values += "proxyInjector:\n  namespaceSelector: {}\n";
    for (const pair of [widened, unmeshedIn("kube-system", loadBalancerPair({ version: "stable-2.11.4" }))])
      expect(fixIn("kube-system", pair)).not.toContain("--manual");
  });

  function asRollout(pair) {
    const { metadata } = pair.source.find("Pod", "edge");
    const { "pod-template-hash": hash, ...labels } = metadata.labels;
    metadata.labels = { ...labels, "rollouts-pod-template-hash": hash };
    return pair;
  }

  test("that is an Argo Rollout is named and patched as one", () => {
    const pair = asRollout(unmeshedIn("test"));
    pair.source.remove("Deployment", "edge");
    expect(fixIn("test", pair)).toContain("patch rollouts.argoproj.io/edge");
    pair.source.find("Pod", "edge").metadata.annotations = { "linkerd.io/inject": "enabled" };
    expect(fixIn("test", pair)).toMatch(/patch rollouts.argoproj.io\/edge .*restartAt/);
  });

  test("whose Rollout takes its template from a Deployment is patched there", () => {
    const pair = asRollout(unmeshedIn("test"));
    pair.source.find("Deployment", "edge").spec.replicas = 0;
    expect(fixIn("test", pair)).toContain("patch deployment/edge");
  });
});

test("a native sidecar's crash is the pod's trouble, and its log the one to read", () => {
  const pair = loadBalancerPair();
  const waiting = (name, reason) => ({ name, state: { waiting: { reason } } });
  Object.assign(pair.target.find("Pod", "linkerd-gateway").status, {
    conditions: [],
    containerStatuses: [waiting("pause", "PodInitializing")],
    initContainerStatuses: [
      { name: "linkerd-init", state: { terminated: { reason: "Completed" } } },
      waiting("linkerd-proxy", "CrashLoopBackOff"),
    ],
  });
  pair.target.settle();
  expect(reportOf(pair).findings[0].evidence[0].observed).toBe("CrashLoopBackOff");
  expect(fixOf(reportOf(pair), "gateway-not-ready")).toContain("--container=linkerd-proxy");
});

test("the gateway's proxy tells its cluster's roots where the ConfigMaps were not read", () => {
  const [alike, unrelated] = [loadBalancerPair(), loadBalancerPair({}, { roots: UNRELATED_ROOT })];
  for (const { target } of [alike, unrelated]) target.remove("ConfigMap");
  expect(verdict(alike)).toEqual(["untested"]);
  expect(reportOf(unrelated).findings).toMatchObject([
    { code: "roots-not-shared", severity: "error", evidence: [{ kind: "ConfigMap" }, { kind: "Pod" }] },
  ]);
});

test("an install that was rendered from the chart gets no linkerd upgrade", () => {
  const pair = loadBalancerPair({ version: "stable-2.12.4", clusterNetworks: "10.42.0.0/16" });
  const commands = () =>
    JSON.stringify(reportOf(pair).findings.flatMap(({ fixes }) => fixes.flatMap(({ steps }) => steps)));
  expect(commands()).toContain(" upgrade ");
  pair.source.find("ConfigMap", "linkerd-config").metadata.annotations = {
    "linkerd.io/created-by": "linkerd/helm stable-2.12.4",
  };
  expect(commands()).toContain("kubectl --context west replace");
  expect(commands()).not.toContain(" upgrade ");
});

test("a floating address that the Service lists takes its NodePorts", () => {
  const pair = editLink(nodePortPair(), { gatewayAddress: "203.0.113.9" });
  editService(pair.target, "linkerd-gateway", { externalIPs: ["203.0.113.9"] });
  expect(verdict(pair)).toEqual(["untested"]);
});

test.each([
  [{ "backend-protocol": "ssl" }, 0],
  [{ "backend-protocol": "http", type: "external" }, 0],
  [{ "backend-protocol": "http" }, 1],
  [{ "backend-protocol": "ssl", "ssl-cert": "arn:aws:acm:certificate" }, 1],
])("on AWS, %j raises %i findings", (settings, count) => {
  const pair = loadBalancerPair();
  const { annotations } = pair.target.find("Service", "linkerd-gateway").metadata;
  for (const [key, value] of Object.entries(settings))
    annotations[`service.beta.kubernetes.io/aws-load-balancer-${key}`] = value;
  expect(reportOf(pair).findings).toHaveLength(count);
});

test.each([
  ["3.1.2", ["--ingress.class=edge"], undefined, true],
  ["3.1.2", ["--ingress.class=edge"], "other", true],
  ["3.1.2", ["--ingress.class=edge"], "edge", false],
  ["3.1.2", ["--ingress.class=edge", "--empty-ingress-class"], undefined, false],
  ["3.1.2", [], "other", false],
  ["3.0.5", ["--ingress.class=edge"], "other", false],
])("HAProxy %s with %j skips a TCP object of the class %s: %s", (tag, args, className, isSkipped) => {
  const pair = haproxyPair();
  pair.target.find("TCP", "probe").metadata.annotations = className && { "ingress.class": className };
  editDeployment(pair.target, "haproxy", (_, container) =>
    Object.assign(container, { image: `haproxytech/kubernetes-ingress:${tag}`, args: [...container.args, ...args] }),
  );
  expect(fixOf(reportOf(pair), "tunnel-port-missing")).toMatch(
    isSkipped ? '{"annotations":{"ingress.class":"edge"}}' : /^$/,
  );
});

test("a control Service that selects no pod is a risk, and the cause once the tunnel is down", () => {
  const pair = inletsPair();
  editService(pair.source, "linkerd-tunnel-control", { selector: { app: "tunnel-v2" } });
  const finding = "tunnel-disconnected traffic:tunnel-server>tunnel-client";
  expect(verdict(pair, {})).toEqual(["working", `warning ${finding}`]);
  expect(verdict(pair, { handshake: "refused", http: "refused" })).toEqual(["failing", `error ${finding}`]);
  expect(fixOf(reportOf(pair), "tunnel-disconnected")).toContain(
    '"path":"/spec/selector","value":{"app":"linkerd-tunnel"',
  );
});

test.each([
  ["edge-26.4.2", "Upgrade the multicluster extension to `edge-26.5.1` (2.20) or later"],
  ["edge-26.5.1", "Restart the controller so that it mirrors the pods again"],
])("with a headless namesake in another namespace, the fix for a lost pod on %s is: %s", (version, title) => {
  const pair = headlessPair({}, loadBalancerPair({ version }));
  for (const cluster of [pair.source, pair.target]) {
    const copies = structuredClone(
      cluster.objects.filter(({ metadata }) => /^store(-0)?(-east)?$/.test(metadata.name)),
    );
    for (const copy of copies) {
      copy.metadata.namespace = "staging";
      if (copy.subsets) copy.subsets[0].addresses.length = 1;
    }
    cluster.add(...copies);
  }
  pair.source.remove("Service", "store-1-east");
  expect(reportOf(pair).findings).toMatchObject([{ code: "headless-host-missing", fixes: [{ title }] }]);
});

describe("one workload behind ten exports", () => {
  function tenExports() {
    const pair = loadBalancerPair();
    const mirror = pair.source.find("Service", "podinfo-east");
    for (let index = 1; index < 10; index++) {
      const ports = [
        { name: "http", port: 9898 },
        { name: "grpc", port: 9999 },
      ];
      pair.target.add(service("test", `shop-${index}`, { selector: { app: "podinfo" }, ports }, { labels: EXPORTED }));
      pair.source.add(service("test", `shop-${index}-east`, { ports }, { labels: mirror.metadata.labels }));
    }
    for (const cluster of [pair.source, pair.target]) cluster.settle();
    return pair;
  }

  test("that is scaled to zero is one cause", () => {
    const pair = tenExports();
    scale(pair.target, "podinfo", 0);
    expect(verdict(pair)).toEqual([...Array(10).fill("failing"), "error remote-pods-unready traffic:service>pods"]);
    expect(reportOf(pair).findings[0].summary).toBe(
      "Deployment `test/podinfo` in `east` has no ready pod for the exported Services `podinfo`, `shop-1` and 8 more.",
    );
    expect(reportOf(pair).findings[0].id).toBe("remote-pods-unready:east/test/podinfo");
  });

  test("whose policy denies the gateway is one cause", () => {
    const pair = tenExports();
    annotatePods(pair.target, "podinfo", { "config.linkerd.io/default-inbound-policy": "deny" });
    pair.target.add(server("test", "podinfo", 9898));
    expect(verdictOf(diagnose(readWhole(pair))).slice(10)).toEqual(["error remote-policy-denies traffic:service>pods"]);
  });
});
