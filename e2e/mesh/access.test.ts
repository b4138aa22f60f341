// Faults in who may call: proxies, policy, roots and credentials.
import { test } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import { namespace } from "../scenarios/manifest";
import { server, serviceAccountRef } from "../scenarios/policies";
import { certify } from "../support/certificates";
import { annotatePods, INJECT, kubectl, patch, restart } from "./commands";
import { controllerLogs } from "./controller";
import { link } from "./linking";
import { serverOnApp } from "./policies";
import { mendedBy, RecordingLab } from "./recorder";
import { caller, UNMESHED_CALLER } from "./workloads";

const lab = new RecordingLab({}, (own) => link(own, { gateway: "LoadBalancer" }));
const { source, target } = lab;

test("an unmeshed caller", async () => {
  await lab.change("true", annotatePods(source, "test", "unmeshed", { [INJECT]: "disabled" }));
  await lab.record("caller-unmeshed", {
    fault: "The caller has no proxy",
    requests: [{ ok: true }, { caller: UNMESHED_CALLER, ok: false }],
    ...mendedBy("caller-no-proxy", UNMESHED_CALLER),
  });
});

test("a caller that skips the mirror's port", async () => {
  await lab.add(
    source,
    ...caller("skipper", { annotations: { "config.linkerd.io/skip-outbound-ports": "9000-9999" } }),
  );
  await lab.podsReady();
  await lab.record("caller-skips-port", {
    fault: "The caller skips its proxy on the mirror's port",
    requests: [{ ok: true }, { caller: "test/skipper", ok: false }],
    load: [{}],
    ...mendedBy("caller-no-proxy", "test/skipper"),
  });
});

test("the gateway admits another identity only", async () => {
  const requiring = (requiredAuthenticationRefs: unknown): string =>
    patch(target, MULTICLUSTER, "authorizationpolicy/linkerd-gateway", { spec: { requiredAuthenticationRefs } });
  const [stock] = (await target.api.list("policy.linkerd.io/v1alpha1", "AuthorizationPolicy")).filter(
    ({ metadata }) => metadata.name === "linkerd-gateway",
  );
  await lab.add(source, namespace("billing"), ...caller("invoices", {}, "billing"));
  await lab.podsReady();
  await lab.change(
    requiring([serviceAccountRef("billing/invoices")]),
    requiring(stock.spec.requiredAuthenticationRefs),
  );
  await lab.record("gateway-policy", {
    fault: "The gateway's policy admits one other workload only",
    requests: [{ ok: false }, { caller: "billing/invoices", ok: true }],
    ...mendedBy("gateway-policy-denies"),
  });
});

test("the exported pods admit the caller's identity, which they never see", async () => {
  await lab.add(target, ...serverOnApp("test/frontend"));
  await lab.record("remote-policy", {
    fault: "The exported pods' policy admits the caller, and not the gateway",
    requests: "fail",
    ...mendedBy("remote-policy-denies"),
  });
});

test("the exported pods deny by default", async () => {
  const defaulting = (policy: string | null): string =>
    annotatePods(target, "test", "podinfo", { "config.linkerd.io/default-inbound-policy": policy });
  await lab.change(defaulting("deny"), defaulting(null));
  await lab.podsReady();
  await lab.record("remote-default-deny", {
    fault: "The exported pods' default policy is deny",
    requests: "fail",
    ...mendedBy("remote-policy-denies"),
  });
});

test("a Server in audit mode shuts nobody out", async () => {
  await lab.add(target, server("test", "podinfo", "http", "audit"));
  await lab.record("healthy-audit-policy", { fault: "None: a Server with no policy, in audit mode", requests: "pass" });
});

test("an unmeshed controller", async () => {
  await lab.paste(annotatePods(source, MULTICLUSTER, lab.controller, { [INJECT]: "disabled" }));
  await lab.podsReady();
  await lab.record("controller-unmeshed", {
    fault: "The Link's controller has no proxy",
    requests: "pass",
    ...mendedBy("controller-no-proxy"),
  });
});

test("revoked credentials", async () => {
  await lab.paste(`${kubectl(target, MULTICLUSTER)} delete secret/linkerd-service-mirror-remote-access-default-token`);
  // An open watch outlives its token by some minutes. A restart brings that moment forward.
  await lab.paste(`sleep 10; ${restart(source, MULTICLUSTER, lab.controller)}`);
  await lab.podsReady();
  await controllerLogs(lab, "provide credentials");
  await lab.record("credentials-revoked", {
    fault: "The Link's token was revoked",
    requests: "pass",
    alive: "either",
    ...mendedBy("credentials-rejected"),
  });
});

async function upgradeTarget(flags: string): Promise<void> {
  await lab.paste(`linkerd --context east upgrade ${flags} | kubectl --context east apply -f -`);
  await lab.podsReady();
}

test("the clusters have different roots", async () => {
  await upgradeTarget(`--force ${await lab.identityFlags(target, await certify("CN=root.linkerd.cluster.local"))}`);
  await lab.injectorReady(target);
  await lab.paste(`${kubectl(target, MULTICLUSTER)} rollout restart deployment; ${restart(target, "test", "podinfo")}`);
  await lab.podsReady();
  await lab.add(source, namespace("reports"), ...caller("nightly", {}, "reports"));
  await lab.podsReady();
  await lab.record("roots-differ", {
    fault: "The clusters have different trust roots",
    requests: "fail",
    alive: false,
    ...mendedBy("roots-not-shared"),
  });
  await lab.record("caller-roots-stale", {
    fault: "The roots were shared, and a caller elsewhere was not restarted",
    requests: [{ ok: true }, { caller: "reports/nightly", ok: false }],
    ...mendedBy("proxy-roots-stale", "reports/nightly"),
  });
});
