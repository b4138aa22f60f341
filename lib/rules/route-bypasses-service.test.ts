import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { annotatePods, fixOf, probedSnapshot, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { edgePair } from "@/e2e/scenarios/modes";

const CODE = "route-bypasses-service";
const FINDING = `warning ${CODE} traffic:client>mirror`;
const envoyObject = (kind, namespace, spec) => ({
  apiVersion: "gateway.envoyproxy.io/v1alpha1",
  kind,
  metadata: { name: "fleet", namespace },
  spec,
});

function withClassProxy(spec, pair = edgePair()) {
  pair.source.find("GatewayClass", "edge").spec.parametersRef = {
    kind: "EnvoyProxy",
    namespace: "edge",
    name: "fleet",
  };
  if (spec) pair.source.add(envoyObject("EnvoyProxy", "edge", spec));
  return pair;
}

test("Envoy Gateway dials Endpoints unless its EnvoyProxy says otherwise", () => {
  expect(verdict(withClassProxy({}), {})).toEqual(["degraded", FINDING]);
  expect(fixOf(reportOf(withClassProxy({})), CODE)).toContain(
    `envoyproxies.gateway.envoyproxy.io/fleet --type=merge -p '{"spec":{"routingType":"Service"}}'`,
  );
  expect(reportOf(withClassProxy({ routingType: "Service" }))).toMatchObject({
    findings: [],
    mirrors: [{ reachedThrough: [{ kind: "HTTPRoute", name: "shop", share: null }] }],
  });
});

test("with no EnvoyProxy the fix makes one, which also meshes the pods", () => {
  const pair = edgePair(undefined, { meshed: false });
  const [made, named] = reportOf(pair).findings[0].fixes[0].steps.map(({ change }) => change);
  expect(made.manifest.spec).toMatchObject({ routingType: "Service", provider: { type: "Kubernetes" } });
  pair.source.add(made.manifest);
  Object.assign(pair.source.find("Gateway", "public").spec, named.patch.spec);
  annotatePods(pair.source, "proxy", made.manifest.spec.provider.kubernetes.envoyDeployment.pod.annotations);
  expect(verdict(pair)).toEqual(["untested"]);
});

test("a BackendTrafficPolicy on the route outranks the EnvoyProxy", () => {
  const withPolicy = (proxy, routingType) => {
    const pair = withClassProxy({ routingType: proxy });
    pair.source.add(
      envoyObject("BackendTrafficPolicy", "test", { routingType, targetRefs: [{ kind: "HTTPRoute", name: "shop" }] }),
    );
    return pair;
  };
  expect(verdict(withPolicy("Endpoint", "Service"))).toEqual(["untested"]);
  expect(fixOf(reportOf(withPolicy("Service", "Endpoint")), CODE)).toContain("patch backendtrafficpolicies");
});

test("an EnvoyProxy that was not read leaves a suspicion, and is not replaced", () => {
  expect(verdict(withClassProxy(undefined), {})).toEqual(["untested", FINDING]);
  expect(fixOf(reportOf(withClassProxy(undefined)), CODE)).toContain("describe");
});

test("Traefik takes the option from the export", () => {
  const pair = edgePair("traefik.io/gateway-controller", { image: "traefik:v3.3" });
  expect(fixOf(reportOf(pair), CODE)).toMatch(
    /--context east .*service\/podinfo .*"traefik.io\/service.nativelb":"true"/,
  );
  pair.source.find("Service", "podinfo-east").metadata.annotations = { "traefik.io/service.nativelb": "true" };
  expect(verdict(pair)).toEqual(["untested"]);
});

test("another implementation is suspected only if it is known to dial Endpoints, or has no proxy", () => {
  expect(verdict(edgePair("gateway.nginx.org/nginx-gateway-controller"), {})).toEqual(["untested", FINDING]);
  expect(verdict(edgePair("example.com/edge"), {})).toEqual(["working"]);
  expect(verdict(edgePair("example.com/edge", { meshed: false }), {})).toEqual(["degraded", FINDING]);
});

test("a proxy in ingress mode that gets its header, a refused route and another named caller are fine", () => {
  const [inIngressMode, refused] = [edgePair(), edgePair()];
  inIngressMode.source.find("Pod", "proxy").metadata.annotations["linkerd.io/inject"] = "ingress";
  expect(verdict(inIngressMode, {})).toEqual(["untested", FINDING]);
  inIngressMode.source.find("HTTPRoute", "shop").spec.rules[0].filters = [
    { type: "RequestHeaderModifier", requestHeaderModifier: { set: [{ name: "l5d-dst-override", value: "x" }] } },
  ];
  const route = refused.source.find("HTTPRoute", "shop");
  route.status = {
    parents: [{ parentRef: route.spec.parentRefs[0], conditions: [{ type: "Accepted", status: "False" }] }],
  };
  expect([verdict(inIngressMode), verdict(refused)]).toEqual([["untested"], ["untested"]]);
  const asked = (namespace, name) =>
    verdictOf(checkedReport(probedSnapshot(edgePair()), { caller: { namespace, name } }))[0];
  expect([asked("test", "frontend"), asked("edge", "proxy")]).toEqual(["working", "failing"]);
});

test.each([
  [{}, {}, "degraded"],
  [{}, { mergeType: "StrategicMerge" }, "working"],
  [{ mergeGateways: true }, { routingType: "Endpoint" }, "working"],
])(
  "with %j beside the class's routingType and %j in the Gateway's own EnvoyProxy, the mirror is %s",
  (ofClass, own, status) => {
    const pair = withClassProxy({ routingType: "Service", ...ofClass });
    pair.source.add({ ...envoyObject("EnvoyProxy", "edge", own), metadata: { name: "own", namespace: "edge" } });
    pair.source.find("Gateway", "public").spec.infrastructure = { parametersRef: { kind: "EnvoyProxy", name: "own" } };
    expect(verdict(pair, {})[0]).toBe(status);
  },
);

test("a policy that selects by label counts only for the routes that have it", () => {
  const pair = withClassProxy({});
  const targetSelectors = [{ kind: "HTTPRoute", matchLabels: { mesh: "yes" } }];
  pair.source.add(envoyObject("BackendTrafficPolicy", "test", { routingType: "Service", targetSelectors }));
  expect(verdict(pair, {})).toEqual(["degraded", FINDING]);
  pair.source.find("HTTPRoute", "shop").metadata.labels = { mesh: "yes" };
  expect(verdict(pair, {})).toEqual(["working"]);
});

test("a Gateway with no pod that could hold a proxy is suspected", () => {
  const pair = edgePair("networking.gke.io/gateway");
  pair.source.remove("Deployment", "proxy").remove("Pod", "proxy");
  expect(verdict(pair, {})).toEqual(["untested", FINDING]);
});

test("the fix meshes a DaemonSet as one, and first lets the injector see its namespace", () => {
  const pair = edgePair(undefined, { meshed: false });
  pair.source.find("Pod", "proxy").metadata.ownerReferences = [{ kind: "DaemonSet", name: "proxy", controller: true }];
  const labels = { "config.linkerd.io/admission-webhooks": "disabled" };
  pair.source.add({ apiVersion: "v1", kind: "Namespace", metadata: { name: "edge", labels } });
  expect(fixOf(reportOf(pair), CODE)).toMatch(/admission-webhooks":null[^]*envoyDaemonSet/);
});
