// Faults in the Link, its controller, the gateway and the export.
import { test } from "vitest";
import { GATEWAY_IDENTITY, MULTICLUSTER } from "../scenarios/cluster";
import { namespace } from "../scenarios/manifest";
import { BALANCER } from "../lab/setups";
import { annotatePods, INJECT, kubectl, patchLink, scale } from "./commands";
import { controllerLogs } from "./controller";
import { link } from "./linking";
import { mendedBy, RecordingLab } from "./recorder";
import { app, appService, EXPORTED } from "./workloads";

const lab = new RecordingLab({}, async (own) => {
  await link(own, { gateway: "LoadBalancer" });
  await own.expect({ requests: "pass" });
});
const { source, target } = lab;

test("the Link names another identity", async () => {
  const wrong = GATEWAY_IDENTITY.replace("cluster.local", "east.example");
  await lab.change(patchLink(lab, { gatewayIdentity: wrong }), patchLink(lab, { gatewayIdentity: GATEWAY_IDENTITY }));
  await lab.record("gateway-identity", {
    fault: "The Link names another identity than the gateway's",
    requests: "fail",
    alive: false,
    ...mendedBy("link-identity-wrong"),
  });
});

test("a wrong domain breaks the mirrors that are made under it, and outlasts the Link's repair", async () => {
  const domain = (targetClusterDomain: string): string => patchLink(lab, { targetClusterDomain });
  const later = (ok: boolean) => [{ ok: true }, { mirror: "test/later-east", ok }];
  const exportLater = async (): Promise<() => Promise<unknown>> => {
    await lab.change(domain("east.example"), domain("cluster.local"));
    await controllerLogs(lab, "TargetClusterDomain:east.example", "caches synced");
    return lab.add(target, appService("later", EXPORTED));
  };

  const unexport = await exportLater();
  await lab.record("cluster-domain", {
    fault: "The Link has the wrong cluster domain, and one mirror was made since",
    requests: later(false),
    ...mendedBy("link-domain-wrong"),
  });
  await unexport();
  await lab.paste(`${kubectl(source, "test")} wait --for=delete service/later-east`);

  await exportLater();
  await lab.paste(`${kubectl(source, "test")} wait --for=create endpoints/later-east; ${domain("cluster.local")}`);
  await lab.record("cluster-domain-leftover", {
    fault: "The Link's domain was corrected, and a mirror still has the wrong one",
    requests: later(false),
    ...mendedBy("link-domain-wrong"),
  });
});

test("the remote pods are down", async () => {
  await lab.change(scale(target, "test", "podinfo", 0), scale(target, "test", "podinfo", 1));
  await lab.podsReady();
  await lab.record("remote-pods-down", {
    fault: "The exported Service has no pod",
    requests: "fail",
    ...mendedBy("remote-pods-unready"),
  });
});

test("the gateway is down", async () => {
  await lab.expect({ requests: "pass" });
  await lab.change(
    scale(target, MULTICLUSTER, "linkerd-gateway", 0),
    scale(target, MULTICLUSTER, "linkerd-gateway", 1),
  );
  await lab.podsReady();
  await lab.record("gateway-down", {
    fault: "The gateway has no pod",
    requests: "fail",
    alive: false,
    ...mendedBy("gateway-not-ready"),
  });
});

test("the gateway has no proxy", async () => {
  const injection = (value: string): string =>
    annotatePods(target, MULTICLUSTER, "linkerd-gateway", { [INJECT]: value });
  await lab.change(injection("disabled"), injection("enabled"));
  await lab.podsReady();
  await lab.record("gateway-unmeshed", {
    fault: "The gateway's pod has no proxy",
    requests: "fail",
    alive: false,
    ...mendedBy("gateway-no-proxy"),
  });
});

test("the balancer has moved", async () => {
  await lab.change(patchLink(lab, { gatewayAddress: "192.168.111.99" }), patchLink(lab, { gatewayAddress: BALANCER }));
  await lab.record("address-old", {
    fault: "The Link has an address that the balancer no longer has",
    requests: "fail",
    alive: false,
    ...mendedBy("link-address-differs"),
  });
});

test("the controller is down", async () => {
  await lab.change(scale(source, MULTICLUSTER, lab.controller, 0), scale(source, MULTICLUSTER, lab.controller, 1));
  await lab.podsReady();
  await lab.record("controller-down", {
    fault: "The Link's controller has no pod",
    requests: "pass",
    alive: null,
    ...mendedBy("controller-failing"),
  });
});

test("an export's namespace is missing in the source", async () => {
  const service = appService("ledger", EXPORTED);
  await lab.add(target, namespace("billing"), ...app("billing"), {
    ...service,
    metadata: { ...service.metadata, namespace: "billing" },
  });
  await lab.podsReady();
  await lab.record("namespace-missing", {
    fault: "The source lacks the namespace of another export",
    requests: "pass",
    ...mendedBy("mirror-no-namespace"),
  });
  await lab.expect({ requests: [{ mirror: "billing/ledger-east", ok: true }] });
});
