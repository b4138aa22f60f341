// What only real calls show: policy on routes, a bad pod, the application's own errors, opaque TCP and gRPC.
import { expect, test } from "vitest";
import { namespace, service, type Manifest } from "../scenarios/manifest";
import { httpRoute } from "../scenarios/modes";
import { authorizationPolicy, policyObject, server, serviceAccountRef } from "../scenarios/policies";
import { IMAGES } from "../lab/images";
import { kubectl, scale } from "./commands";
import { link } from "./linking";
import { mendedBy, RecordingLab } from "./recorder";
import { APP_PORT, appService, caller, EXPORTED, FLAT, GRPC_PORT, workload } from "./workloads";

const lab = new RecordingLab({}, async (own) => {
  await link(own, { gateway: "LoadBalancer" });
  await own.expect({ requests: "pass" });
});
const { source, target } = lab;

const GATEWAY = serviceAccountRef("linkerd-multicluster/linkerd-gateway");
const SERVER = { group: "policy.linkerd.io", kind: "Server", name: "podinfo" };
const OPAQUE = { "config.linkerd.io/opaque-ports": String(APP_PORT) };

function serverRoute(name: string, path: string): Manifest {
  const rules = [{ matches: [{ path: { type: "Exact", value: path } }] }];
  return policyObject("HTTPRoute", "test", name, { parentRefs: [SERVER], rules });
}

async function exportAs(name: string, port: number, targetPort: number, annotations = {}): Promise<void> {
  const spec = { selector: { app: "podinfo" }, ports: [{ name: "main", port, targetPort }] };
  await lab.add(target, service("test", name, spec, { labels: EXPORTED, annotations }));
  await lab.paste(`${kubectl(source, "test")} wait --for=create service/${name}-east endpoints/${name}-east; sleep 2`);
}

test("a caller in another namespace, and one through a split", async () => {
  await lab.add(source, namespace("billing"), ...caller("invoices", {}, "billing"));
  await lab.add(source, appService("podinfo", {}), httpRoute("podinfo", { "podinfo-east": 100 }));
  await lab.podsReady();
  const requests = [
    { via: "podinfo.test", ok: true },
    { caller: "billing/invoices", ok: true },
  ];
  const { mirrors } = await lab.record("healthy-callers", {
    fault: "None: a caller in another namespace, and one through a split",
    requests,
    load: [{ via: "podinfo.test" }, { caller: "billing/invoices" }],
  });
  expect(mirrors[0].callers).toMatchObject([
    { namespace: "billing", name: "invoices", through: [] },
    { namespace: "test", name: "frontend", through: ["test/podinfo"] },
  ]);
});

test.each([
  ["application-500", "None: the application answers every call with 500", ["/broken"]],
  ["application-500-some", "None: the application answers one call in three with 500", ["/", "/", "/broken"]],
  ["application-503", "None: the application answers every call with 503", ["/unavailable"]],
])("%s", (name, fault, paths) =>
  lab.record(name, { fault, requests: "pass", load: [{ paths, blame: "application" }] }),
);

test("a policy on one route", async () => {
  const onRoute = authorizationPolicy("test", "open", GATEWAY);
  onRoute.spec.targetRef = { group: "policy.linkerd.io", kind: "HTTPRoute", name: "open" };
  await lab.add(
    target,
    server("test", "podinfo", "http"),
    serverRoute("open", "/"),
    serverRoute("admin", "/admin"),
    onRoute,
  );
  const { findings } = await lab.record("route-policy", {
    fault: "The exported pods' policy admits the gateway to one route of two",
    ...mendedBy("calls-rejected"),
    requests: "pass",
    load: [{ paths: ["/", "/", "/admin"] }],
  });
  expect(findings[0].summary).toMatch(/^Server `test\/podinfo` in `east` denies \d+% .* \(route `admin`\)\.$/);
});

test("a call that matches no route, and a rate limit", async () => {
  await lab.add(target, server("test", "podinfo", "http"), authorizationPolicy("test", "podinfo", GATEWAY));
  const unroute = await lab.add(target, serverRoute("open", "/"));
  const unrouted = await lab.reportUnder([{ paths: ["/", "/other"] }]);
  expect(unrouted.mirrors[0]).toMatchObject({
    status: "degraded",
    calls: { stops: [{ into: "pods", reason: "no-route" }] },
  });
  await unroute();

  const limit = { targetRef: SERVER, total: { requestsPerSecond: 4 } };
  await lab.add(target, policyObject("HTTPLocalRateLimitPolicy", "test", "four", limit));
  const limited = await lab.reportUnder([{}]);
  expect(limited.mirrors[0]).toMatchObject({
    status: "degraded",
    calls: { stops: [{ into: "pods", reason: "rate-limited" }] },
  });
  expect(limited.findings[0].summary).toContain("(HTTPLocalRateLimitPolicy `four`)");
});

test("the application's own 404 and 503 are told from a proxy's at the pods", async () => {
  const { mirrors, findings } = await lab.reportUnder([{ paths: ["/", "/missing", "/unavailable"] }]);
  expect([mirrors[0].status, mirrors[0].confirmedBy, findings]).toEqual(["working", "traffic", []]);
});

test("opaque TCP, healthy and to the wrong port", async () => {
  await exportAs("opaque", APP_PORT, APP_PORT, OPAQUE);
  await lab.record("healthy-opaque", {
    fault: "None: an opaque port",
    requests: [{ mirror: "test/opaque-east", ok: true }],
  });
  await exportAs("stray", APP_PORT, 9000, OPAQUE);
  await lab.record("opaque-wrong-port", {
    fault: "An opaque port's targetPort is one that the pods do not listen on",
    codes: ["remote-service-unroutable"],
    requests: [{ mirror: "test/stray-east", ok: false }],
  });
});

test("gRPC, healthy and to the wrong port", async () => {
  await exportAs("rpc", GRPC_PORT, GRPC_PORT);
  await lab.record("healthy-grpc", {
    fault: "None: gRPC",
    requests: "pass",
    load: [{ mirror: "test/rpc-east", isGrpc: true }],
  });
  await exportAs("lost", GRPC_PORT, 9000);
  await lab.record("grpc-wrong-port", {
    fault: "A gRPC port's targetPort is one that the pods do not listen on",
    codes: ["remote-service-unroutable"],
    requests: "pass",
    load: [{ mirror: "test/lost-east", isGrpc: true }],
  });
});

test("one bad pod in three", async () => {
  const idle = {
    name: "app",
    image: IMAGES.node.name,
    command: ["sleep", "infinity"],
    ports: [{ name: "http", containerPort: APP_PORT }],
  };
  const [account, bad] = workload("test", "podinfo-canary", idle);
  bad.spec.selector = { matchLabels: { track: "canary" } };
  bad.spec.template.metadata.labels = { app: "podinfo", track: "canary" };
  await lab.change(scale(target, "test", "podinfo", 2), scale(target, "test", "podinfo", 1));
  await lab.add(target, account, bad);
  await lab.podsReady();
  const { findings } = await lab.record("one-bad-pod", {
    fault: "One exported pod in three is ready, and does not listen",
    codes: ["calls-failing"],
    requests: [{ via: "podinfo-east.test", ok: "at times" }],
    load: [{}],
  });
  expect(findings[0].summary).toMatch(/fail at `podinfo-canary-[\w-]+` in `east`\.$/);
});

test("the destination controller has lost sight of the target", async () => {
  await lab.flatten();
  await lab.add(target, appService("flat", FLAT));
  const requests = (ok: boolean) => [{ mirror: "test/flat-east", ok }];
  await lab.expect({ requests: requests(true) });
  await lab.paste(scale(target, "test", "podinfo", 0));
  await lab.podsReady();
  await lab.expect({ requests: requests(false) });
  const address = await lab.paste(
    `${kubectl(source, "linkerd")} get pods -l linkerd.io/control-plane-component=destination -o 'jsonpath={.items[0].status.podIP}'`,
  );
  await lab.fault(source.main.forwardRule(`-s ${target.main.address} -d ${address} -p tcp --sport 6443 -j DROP`));
  await lab.paste(scale(target, "test", "podinfo", 1));
  await lab.podsReady();
  await lab.record("destination-stale", {
    fault: "The destination controller is cut off from the target's API server, and has missed its new pod",
    codes: ["proxy-endpoints-stale"],
    requests: requests(false),
    fix: { code: "proxy-endpoints-stale", requests: "pass" },
  });
});
