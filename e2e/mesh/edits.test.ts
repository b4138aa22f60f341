// What hand edits and neglect do to a Link and to the gateway's Service.
import { test } from "vitest";
import { GATEWAY_IDENTITY, MULTICLUSTER } from "../scenarios/cluster";
import { BALANCER } from "../lab/setups";
import { kubectl, patch, patchLink, restart, scale } from "./commands";
import { controllerLogs } from "./controller";
import { link } from "./linking";
import { mendedBy, RecordingLab } from "./recorder";

const lab = new RecordingLab({}, (own) => link(own, { gateway: "LoadBalancer" }));
const { source, target } = lab;

const ISSUER_LIFE_MS = 150_000;

test.each([
  ["link-no-identity", "gatewayIdentity", GATEWAY_IDENTITY],
  ["link-no-port", "gatewayPort", "4143"],
])("%s", async (name, field, value) => {
  await lab.expect({ requests: "pass" });
  await lab.change(patchLink(lab, { [field]: null }), patchLink(lab, { [field]: value }));
  // The controller logs nothing that tells when it is done with a Link that it cannot use.
  await lab.paste("sleep 10");
  await lab.record(name, {
    fault: `The Link has no ${field}`,
    requests: field === "gatewayPort" ? "pass" : "fail",
    alive: "either",
    ...mendedBy("link-incomplete"),
  });
});

test("the Link's host name stops resolving, and the old Endpoints stay", async () => {
  await lab.change(
    patchLink(lab, { gatewayAddress: "gone.example.test" }),
    patchLink(lab, { gatewayAddress: BALANCER }),
  );
  await controllerLogs(lab, "GatewayAddress:gone.example.test", "caches synced");
  await lab.record("address-unresolved", {
    fault: "The Link's host name does not resolve",
    requests: "pass",
    ...mendedBy("link-address-unresolved"),
  });
});

test("the gateway's Service sends the data port to the admin port", async () => {
  const sendingTo = (targetPort: number): string =>
    `${kubectl(target, MULTICLUSTER)} patch service/linkerd-gateway -p '${JSON.stringify({ spec: { ports: [{ port: 4143, targetPort }] } })}'`;
  await lab.change(`${sendingTo(4191)}; ${restart(target, MULTICLUSTER, "linkerd-gateway")}`, sendingTo(4143));
  await lab.podsReady();
  await lab.record("gateway-target-port", {
    fault: "The gateway's Service sends the data port to the proxy's admin port",
    requests: "fail",
    ...mendedBy("gateway-port-missing"),
  });
});

test("the probe Service loses its port under a controller whose probe had passed", async () => {
  const portTo = (port: number): string =>
    patch(source, MULTICLUSTER, `service/${lab.probeService}`, { spec: { ports: [{ name: "mc-probe", port }] } });
  await lab.expect({ requests: "pass" });
  await lab.change(portTo(4192), portTo(4191));
  // Several failed probes would have been counted by then.
  await lab.paste("sleep 20");
  await lab.record("probe-service-port-changed", {
    fault: "The probe Service's port was changed while the probe was passing",
    requests: "pass",
    ...mendedBy("probe-service-port"),
  });
});

test("the controller was down while the export came back", async () => {
  await lab.paste(scale(target, "test", "podinfo", 0));
  await lab.podsReady();
  await lab.expect({ requests: "fail" });
  await lab.change(scale(source, MULTICLUSTER, lab.controller, 0), scale(source, MULTICLUSTER, lab.controller, 1));
  await lab.podsReady();
  await lab.paste(scale(target, "test", "podinfo", 1));
  await lab.podsReady();
  await lab.record("endpoints-stale", {
    fault: "The controller was down while the exported pods came back",
    codes: ["mirror-endpoints-stale", "controller-failing"],
    requests: "fail",
    alive: null,
    fix: { code: "controller-failing", requests: "pass" },
  });
});

test("the Link has no controller", async () => {
  await lab.fault(
    lab
      .paste(`${kubectl(source, MULTICLUSTER)} delete deployment/${lab.controller}`)
      .then(() => () => link(lab, { gateway: "LoadBalancer" })),
  );
  await lab.paste(`${kubectl(source, MULTICLUSTER)} wait --for=delete pod -l component=controller --timeout=120s`);
  await lab.record("controller-missing", {
    fault: "The Link has no controller",
    codes: ["link-no-controller"],
    requests: "pass",
    alive: null,
  });
});

test("the target's issuer expires", async () => {
  const expiry = new Date(Date.now() + ISSUER_LIFE_MS);
  await lab.paste(
    `linkerd --context east upgrade ${await lab.identityFlags(target, lab.root, expiry)} | kubectl --context east apply -f -`,
  );
  await lab.paste(restart(target, "linkerd", "linkerd-identity"));
  await lab.podsReady();
  await lab.paste(restart(target, MULTICLUSTER, "linkerd-gateway"));
  await lab.podsReady();
  await lab.paste(`sleep ${Math.max(0, (expiry.getTime() - Date.now()) / 1000) + 10}`);
  await lab.record("issuer-expired", {
    fault: "The target's issuer certificate has expired",
    codes: ["certificate-expired"],
    requests: "fail",
    alive: "either",
  });
});
