// Corners of Linkerd that its documentation leaves open. Both clusters trust an intermediate authority, and no root.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { httpRoute, serviceProfile } from "../scenarios/modes";
import { link } from "./linking";
import { IDLE_MS, mendedBy, RecordingLab } from "./recorder";
import { app, appService, caller } from "./workloads";

const lab = new RecordingLab({ hasIntermediateAnchor: true }, (own) => link(own, { gateway: "LoadBalancer" }));
const { source } = lab;

test("a trust anchor that is not self-signed", () =>
  lab.record("healthy-intermediate-anchor", {
    fault: "None: the trust anchor is an intermediate authority",
    requests: "pass",
  }));

test("a ServiceProfile overrides a route", async () => {
  await lab.add(source, ...app(), appService("podinfo", {}), httpRoute("podinfo", { "podinfo-east": 100 }));
  await lab.podsReady();
  const load = [{ via: "podinfo.test" }];
  expect((await lab.reportUnder(load)).mirrors).toMatchObject([{ callers: [{ through: ["test/podinfo"] }] }]);
  await lab.add(source, serviceProfile("podinfo", { podinfo: 100 }));
  // A proxy keeps to the route until it forgets the Service, and its layers go idle one after another.
  await sleep(3 * IDLE_MS);
  await lab.record("route-overridden", {
    fault: "A ServiceProfile keeps at home the calls that an HTTPRoute gives to the mirror",
    codes: ["split-not-in-effect"],
    requests: [{ via: "podinfo.test", ok: true }],
  });
  const { clusters, mirrors } = await lab.reportUnder(load);
  expect([clusters[0].traffic.unread, mirrors[0].calls]).toEqual([[], null]);
});

test("a route to a port that the mirror lacks", async () => {
  const route = httpRoute("local", { local: 50, "podinfo-east": 50 });
  route.spec.rules[0].backendRefs[1].port = 8080;
  await lab.add(source, ...app(), appService("local", {}), route);
  await lab.podsReady();
  await lab.record("route-port-undefined", {
    fault: "An HTTPRoute sends half the calls to a port that the mirror lacks",
    requests: [{ via: "local.test", ok: "at times" }],
    ...mendedBy("split-port-undefined"),
  });
});

test("a workload in kube-system, which the injector never sees", async () => {
  await lab.add(source, ...caller("agent", {}, "kube-system"));
  await lab.podsReady();
  await lab.record("caller-in-kube-system", {
    fault: "The caller asks for a proxy, and is in kube-system",
    requests: [{ ok: true }, { caller: "kube-system/agent", ok: false }],
    load: [{}],
    ...mendedBy("caller-no-proxy", "kube-system/agent"),
  });
});
