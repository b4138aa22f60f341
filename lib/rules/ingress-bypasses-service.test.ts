import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { fixOf, reportOf, scale, snapshotOfPair, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { deployment } from "@/e2e/scenarios/manifest";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

const UPSTREAM = "nginx.ingress.kubernetes.io/service-upstream";
const NGINX = {
  name: "controller",
  image: "registry.k8s.io/ingress-nginx/controller:v1.11.0",
  args: ["/nginx-ingress-controller", "--ingress-class=public", "--configmap=$(POD_NAMESPACE)/settings"],
};
const WARNS = "warning ingress-bypasses-service traffic:client>mirror";

function routed({
  container = NGINX,
  className = "public",
  annotations,
  settings = {},
  backend = "podinfo-east",
  options,
} = {}) {
  const pair = loadBalancerPair();
  const paths = [{ path: "/", pathType: "Prefix", backend: { service: { name: backend, port: { number: 9898 } } } }];
  pair.source.add({
    apiVersion: "networking.k8s.io/v1",
    kind: "Ingress",
    metadata: { name: "shop", namespace: "test", annotations },
    spec: { ingressClassName: className, rules: [{ http: { paths } }] },
  });
  if (container) pair.source.add(deployment("edge", "proxy", container, options));
  if (settings)
    pair.source.add({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "settings", namespace: "edge" },
      data: settings,
    });
  pair.source.settle();
  return pair;
}

test("ingress-nginx dials Endpoints, which degrades a mirror that has other callers and fails one that has none", () => {
  const pair = routed();
  expect(verdict(pair, {})).toEqual(["degraded", WARNS]);
  expect(fixOf(reportOf(pair), "ingress-bypasses-service")).toContain(
    `ingress/shop --type=merge -p '{"metadata":{"annotations":{"${UPSTREAM}":"true"}}}'`,
  );
  expect(reportOf(pair).mirrors[0].reachedThrough).toMatchObject([{ kind: "Ingress", name: "shop" }]);
  scale(pair.source, "frontend", 0);
  expect(verdict(pair)).toEqual(["failing", "error ingress-bypasses-service traffic:client>mirror"]);
});

test("a route can turn the global option off", () => {
  expect(verdict(routed({ settings: { "service-upstream": "true" }, annotations: { [UPSTREAM]: "false" } }))).toEqual([
    "degraded",
    WARNS,
  ]);
});

test("with the controller or its settings unread, it is only suspected", () => {
  expect(verdict(routed({ settings: null }), {})).toEqual(["untested", WARNS]);
  expect(verdict(routed({ container: null, className: "nginx" }))).toEqual(["untested", WARNS]);
});

test("Traefik takes its option from the Service, so the fix goes on the export", () => {
  const traefik = { container: { name: "traefik", image: "docker.io/traefik:v3.1" }, className: "traefik" };
  expect(fixOf(reportOf(routed(traefik)), "ingress-bypasses-service")).toMatch(
    /--context east -n test patch service\/podinfo .*service\.nativelb/,
  );
  const args = ["--providers.kubernetesIngress.nativeLBByDefault=true"];
  expect(verdict(routed({ ...traefik, container: { ...traefik.container, args } }))).toEqual(["untested"]);
});

test("an unmeshed controller needs a proxy as well as the option", () => {
  const commands = fixOf(reportOf(routed({ options: { meshed: false } })), "ingress-bypasses-service");
  expect(commands).toMatch(/service-upstream[^]*"linkerd.io\/inject":"enabled"/);
  expect(verdict(routed({ options: { meshed: false }, annotations: { [UPSTREAM]: "true" } }))).toEqual([
    "degraded",
    WARNS,
  ]);
});

test.each([
  ["the option on the route", { annotations: { [UPSTREAM]: "true" } }],
  ["the option in the controller's settings", { settings: { "service-upstream": "true" } }],
  [
    "a proxy in ingress mode",
    { container: { ...NGINX, name: "linkerd-proxy" }, options: { annotations: { "linkerd.io/inject": "ingress" } } },
  ],
  ["a local backend", { backend: "frontend" }],
  ["a product that is not known", { className: "alb" }],
])("%s raises nothing", (_, options) => {
  expect(verdict(routed(options))).toEqual(["untested"]);
});

test("it is not held against a named caller", () => {
  const caller = { namespace: "test", name: "frontend" };
  expect(verdictOf(checkedReport(snapshotOfPair(routed()), { caller }))).toEqual(["untested"]);
});

test("a Traefik that is too old for the annotation must be upgraded first", () => {
  const firstStep = (tag) =>
    reportOf(
      routed({
        className: "traefik",
        container: { name: "traefik", image: `rancher/mirrored-library-traefik:${tag}` },
      }),
    ).findings[0].fixes[0].steps[0].text;
  expect(firstStep("2.6.2")).toBe(
    "First upgrade Traefik to 2.10 or later. Version `2.6.2` cannot connect to a ClusterIP.",
  );
  expect(firstStep("2.10.5")).toContain("set the annotation");
});
