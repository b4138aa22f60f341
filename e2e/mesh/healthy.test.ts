// Setups with nothing wrong, and faults that only a flat network can have.
import { expect, test } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import { appService, app, FLAT, MEMBER, statefulApp } from "./workloads";
import { link } from "./linking";
import { testProbeFootprint } from "./probe-footprint";
import { mendedBy, RecordingLab } from "./recorder";
import { serverOnApp } from "./policies";
import { kubectl, scale } from "./commands";

const lab = new RecordingLab({ names: ["north", "south"] }, (own) => link(own, { gateway: "LoadBalancer" }));
const { source, target } = lab;

test("a LoadBalancer", () => lab.record("healthy-loadbalancer", { fault: "None: a LoadBalancer", requests: "pass" }));

testProbeFootprint(lab);

test("a headless Service, and its per-pod mirrors", async () => {
  await lab.add(target, ...statefulApp("store"));
  await lab.podsReady();
  await lab.record("healthy-headless", {
    fault: "None: a headless Service of two pods",
    requests: ["store", "store-0", "store-1"].map((name) => ({ mirror: `test/${name}-south`, ok: true })),
    // A proxy counts a call to the headless name for the per-pod mirror that it resolved to.
    load: ["store-0", "store-1"].map((name) => ({ mirror: `test/${name}-south` })),
  });
});

test("remote discovery", async () => {
  await lab.flatten();
  await lab.add(target, appService("flat", FLAT));
  await lab.record("healthy-remote-discovery", {
    fault: "None: remote discovery on a flat network",
    requests: [{ mirror: "test/flat-south", ok: true }],
  });
});

test("on a flat network the pods' policy must admit the caller, not the gateway", async () => {
  await lab.flatten();
  await lab.add(target, appService("flat", FLAT), ...serverOnApp("linkerd-multicluster/linkerd-gateway"));
  await lab.record("flat-policy", {
    fault: "On a flat network, the pods' policy admits only the gateway",
    requests: [{ mirror: "test/flat-south", ok: false }, { ok: true }],
    ...mendedBy("remote-policy-denies"),
  });
});

test("a federated Service, with both members and then with one", async () => {
  await lab.flatten();
  // Members that join at the same moment can lose one's entry, so they join in turn.
  await lab.add(target, appService("shared", MEMBER));
  await lab.paste(`${kubectl(source, "test")} wait --for=create service/shared-federated; sleep 3`);
  await lab.add(source, ...app(), appService("shared", MEMBER));
  await lab.podsReady();
  const requests = [{ mirror: "test/shared-federated", ok: true }];
  const { mirrors } = await lab.record("healthy-federated", {
    fault: "None: a federated Service with a member in each cluster",
    requests,
  });
  expect(mirrors.flatMap(({ hops }) => hops.map(({ note }) => note))).toContain("members in south and north");

  await lab.paste(scale(source, "test", "podinfo", 0));
  await lab.podsReady();
  await lab.record("federated-member-down", {
    fault: "The local member of a federated Service has no pod",
    requests,
    ...mendedBy("remote-pods-unready"),
  });
});

test("the meshed prober's request goes through a real proxy, and fails when the callers' do", async () => {
  await lab.installProber(source, "--meshed");
  await lab.podsReady();
  await lab.change(
    "kubectl --context south -n test annotate service/podinfo mirrorpath/request=/",
    "kubectl --context south -n test annotate service/podinfo mirrorpath/request-",
  );
  const healthy = await lab.record("healthy-request", {
    fault: "None: with a request from the meshed prober",
    requests: "pass",
  });
  expect(healthy.mirrors).toMatchObject([{ status: "working", request: { outcome: "passed", counts: true } }]);

  const portTo = (targetPort: number): string =>
    `kubectl --context south -n test patch service/podinfo -p '{"spec":{"ports":[{"port":9898,"targetPort":${targetPort}}]}}'`;
  await lab.change(portTo(9000), portTo(9898));
  await lab.record("nothing-listens", {
    fault: "The pods do not listen on the Service's target port",
    codes: ["request-failed", "remote-service-unroutable"],
    requests: "fail",
  });
});

test("a Link with no gateway at all", async () => {
  await lab.flatten();
  await lab.paste(`
    ${kubectl(target, "test")} label service/podinfo mirror.linkerd.io/exported=remote-discovery --overwrite
    ${kubectl(target, MULTICLUSTER)} delete deployment/linkerd-gateway service/linkerd-gateway
    ${kubectl(source, MULTICLUSTER)} delete service/${lab.probeService}
  `);
  await link(lab, { gateway: "none" });
  await lab.record("healthy-no-gateway", {
    fault: "None: remote discovery over a Link with no gateway",
    requests: "pass",
    alive: null,
  });
});
