// Remote discovery, federated Services and splits.
import { expect, test } from "vitest";
import { httpRoute, serviceProfile } from "../scenarios/modes";
import { service } from "../scenarios/manifest";
import { kubectl, patch, scale } from "./commands";
import { link, linkBack } from "./linking";
import { mendedBy, RecordingLab } from "./recorder";
import { app, APP_PORT, appService, EXPORTED, FLAT, MEMBER } from "./workloads";

const lab = new RecordingLab({}, async (own) => {
  await link(own, { gateway: "LoadBalancer" });
  await own.expect({ requests: "pass" });
});
const { source, target } = lab;

const toFlat = (ok: boolean) => [{ mirror: "test/flat-east", ok }];
const FEDERATED = { mirror: "test/shared-federated", via: "shared-federated.test" };

test("remote discovery with no route between the pods, and then with one", async () => {
  await lab.add(target, appService("flat", FLAT));
  await lab.record("flat-unrouted", {
    fault: "Remote discovery between clusters with no pod routes",
    codes: ["flat-network-unroutable"],
    requests: [{ ok: true }, ...toFlat(false)],
  });
  await lab.flatten();
  const { mirrors } = await lab.record("healthy-flat-probed", {
    fault: "None: remote discovery, with a handshake at the pod",
    requests: toFlat(true),
  });
  expect(mirrors.map(({ status }) => status)).toEqual(["working", "working"]);
});

test("the control plane's credentials lack an annotation", async () => {
  await lab.flatten();
  const copy = `${kubectl(source, "linkerd")} get secret/cluster-credentials-east -o yaml`;
  await lab.paste(`${copy} | grep -v 'trust-domain: ' | kubectl --context west replace --force -f -`);
  await lab.add(target, appService("flat", FLAT));
  await lab.record("discovery-secret", {
    fault: "The control plane's copy of the credentials lacks its trust domain",
    requests: [{ ok: true }, ...toFlat(false)],
    ...mendedBy("discovery-secret-invalid"),
  });
});

/** Members that join at the same moment can lose one's entry, so they join in turn. */
async function federate(remote: object): Promise<void> {
  await lab.flatten();
  await lab.add(source, ...app(), appService("shared", MEMBER));
  await lab.paste(`${kubectl(source, "test")} wait --for=create service/shared-federated; sleep 3`);
  await lab.add(target, service("test", "shared", { selector: { app: "podinfo" }, ...remote }, { labels: MEMBER }));
  await lab.podsReady();
}

test("a member with another port", async () => {
  await federate({ selector: { app: "podinfo" }, ports: [{ name: "http", port: 80, targetPort: APP_PORT }] });
  await lab.record("federated-port-differs", {
    fault: "One member of a federated Service has another port",
    requests: [{ ...FEDERATED, ok: true }],
    ...mendedBy("federated-ports-differ"),
  });
  await lab.paste(scale(source, "test", "podinfo", 0));
  await lab.podsReady();
  await lab.expect({ requests: [{ ...FEDERATED, ok: true }] });
});

test("a member that is headless", async () => {
  await federate({ clusterIP: "None", ports: [{ name: "http", port: APP_PORT }] });
  await lab.record("federated-member-headless", {
    fault: "One member of a federated Service is headless",
    codes: ["federated-member-absent"],
    requests: [{ ...FEDERATED, ok: true }],
  });
});

test("a member whose entry was lost", async () => {
  await federate({ ports: [{ name: "http", port: APP_PORT }] });
  const annotations = { "multicluster.linkerd.io/remote-discovery": null };
  await lab.paste(`sleep 60; ${patch(source, "test", "service/shared-federated", { metadata: { annotations } })}`);
  await lab.record("federated-member-lost", {
    fault: "A federated Service has lost one member's entry",
    requests: [{ ...FEDERATED, ok: true }],
    ...mendedBy("federated-member-absent"),
  });
});

const HALVES = (mirror: string) => httpRoute("podinfo", { podinfo: 50, [mirror]: 50 });

test("a route sends half the calls to a Service with no pod", async () => {
  await lab.add(source, appService("podinfo", {}), HALVES("podinfo-east"));
  await lab.record("split-backend-empty", {
    fault: "An HTTPRoute sends half the calls to a local Service with no pod",
    requests: [{ via: "podinfo.test", ok: "at times" }],
    ...mendedBy("split-backend-empty"),
  });
});

test("a route gives its only backend no weight, and then neither of two", async () => {
  await lab.add(source, appService("podinfo", {}));
  const unroute = await lab.add(source, httpRoute("podinfo", { "podinfo-east": 0 }));
  await lab.record("healthy-lone-backend", {
    fault: "None: an HTTPRoute's only backend has a weight of 0",
    requests: [{ via: "podinfo.test", ok: true }],
  });
  await unroute();
  await lab.add(source, httpRoute("podinfo-east", { podinfo: 0, "podinfo-east": 0 }));
  await lab.record("split-no-weight", {
    fault: "An HTTPRoute on the mirror gives both its backends a weight of 0",
    requests: "fail",
    load: [],
    ...mendedBy("split-no-weight"),
  });
});

test("Links both ways, then a split on one side, then on both", async () => {
  await lab.add(source, ...app(), appService("podinfo", EXPORTED));
  await linkBack(lab);
  await lab.paste(`${kubectl(target, "test")} wait --for=create service/podinfo-west`);
  const unrouteSource = await lab.add(source, HALVES("podinfo-east"));
  await lab.record("healthy-two-way-split", {
    fault: "None: Links both ways, and a split on one side",
    requests: [{ via: "podinfo.test", ok: true }],
  });
  const unrouteTarget = await lab.add(target, HALVES("podinfo-west"));
  await lab.paste("sleep 10");
  await lab.record("gateway-loop-routes", {
    fault: "HTTPRoutes in both clusters lead to each other's mirrors, and no gateway follows them",
    codes: ["gateway-loop"],
    requests: [{ via: "podinfo-east.test", ok: true }],
  });
  await Promise.all([unrouteSource(), unrouteTarget()]);
  await lab.add(source, serviceProfile("podinfo", { podinfo: 50, "podinfo-east": 50 }));
  await lab.add(target, serviceProfile("podinfo", { podinfo: 50, "podinfo-west": 50 }));
  await lab.record("gateway-loop", {
    fault: "ServiceProfiles in both clusters lead to each other's mirrors",
    requests: [{ via: "podinfo-east.test", ok: "at times" }],
    ...mendedBy("gateway-loop"),
  });
});
