// Exports that get no mirror or a useless one, and mirrors that outlive their export.
import { expect, test } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import { service } from "../scenarios/manifest";
import { IMAGES } from "../lab/images";
import { until } from "../lab/until";
import { kubectl, patchLink, restart, scale } from "./commands";
import { link } from "./linking";
import { mendedBy, RecordingLab } from "./recorder";
import { APP_PORT, appService, caller, EXPORTED, statefulApp, workload } from "./workloads";

const lab = new RecordingLab({}, async (own) => {
  await link(own, { gateway: "LoadBalancer" });
  await own.expect({ requests: "pass" });
});
const { source, target } = lab;

const mirrorExists = (name: string) =>
  lab.paste(`${kubectl(source, "test")} wait --for=create service/${name} --timeout=60s`);
const deleteLater = (cluster, object: string) =>
  lab.change("true", `${kubectl(cluster, "test")} delete ${object} --ignore-not-found`);

test("an export whose mirror's name would be too long", async () => {
  const short = "x".repeat(58);
  await lab.add(target, appService(`${short}x`, EXPORTED));
  await deleteLater(target, `service/${short}`);
  const { unmirrored } = await lab.record("export-name-long", {
    fault: "An export's name and the cluster's have 64 characters together",
    requests: "pass",
    codes: ["mirror-name-invalid"],
    fix: { code: "mirror-name-invalid", requests: [{ mirror: `test/${short}-east`, ok: true }] },
  });
  expect(unmirrored).toMatchObject([{ name: `${short}x` }]);
});

test("an export label with the wrong value", async () => {
  await lab.add(target, appService("later", { "mirror.linkerd.io/exported": "yes" }));
  await lab.record("export-label-wrong", {
    fault: "A Service is labelled exported=yes",
    requests: "pass",
    codes: ["export-not-selected"],
    fix: { code: "export-not-selected", requests: [{ mirror: "test/later-east", ok: true }] },
  });
});

test("an export whose named target port no pod declares", async () => {
  const spec = { selector: { app: "podinfo" }, ports: [{ name: "http", port: APP_PORT, targetPort: "web" }] };
  await lab.add(target, service("test", "misnamed", spec, { labels: EXPORTED }));
  await lab.record("export-port-undeclared", {
    fault: "The export's named targetPort is not declared",
    requests: [{ mirror: "test/misnamed-east", ok: false }],
    ...mendedBy("remote-service-unroutable"),
  });
});

test("an export that is an ExternalName", async () => {
  const spec = { type: "ExternalName", externalName: "podinfo.test.svc.cluster.local", ports: [{ port: APP_PORT }] };
  await lab.add(target, service("test", "alias", spec, { labels: EXPORTED }));
  await lab.record("export-external-name", {
    fault: "The export is an ExternalName",
    codes: ["remote-service-unroutable"],
    requests: [{ mirror: "test/alias-east", ok: false }],
  });
});

test("a caller that is set up with the export's own name", async () => {
  const [account, confused] = caller("confused");
  confused.spec.template.spec.containers[0].env = [{ name: "BACKEND_URL", value: `http://podinfo:${APP_PORT}/` }];
  await lab.add(source, account, confused);
  await deleteLater(source, "service/podinfo");
  await lab.podsReady();
  await lab.record("caller-export-name", {
    fault: "A caller's setting names the export, without the cluster's suffix",
    requests: "pass",
    codes: ["caller-wrong-name"],
    fix: { code: "caller-wrong-name", requests: [{ caller: "test/confused", via: "podinfo.test", ok: true }] },
  });
});

test("a port whose server speaks first stalls until it is marked opaque", async () => {
  const greet = 'net.createServer((socket) => socket.on("error", () => {}).end("hello")).listen(4222)';
  const container = { name: "app", image: IMAGES.node.name, command: ["node", "-e", greet] };
  const spec = { selector: { app: "queue" }, ports: [{ name: "nats", port: 4222 }] };
  const annotations = { "config.linkerd.io/opaque-ports": "4222" };
  await lab.add(
    target,
    ...workload("test", "queue", container, { annotations }),
    service("test", "queue", spec, { labels: EXPORTED }),
  );
  await lab.podsReady();
  await mirrorExists("queue-east");
  const listen = `const socket = net.connect(4222, "queue-east").on("data", () => process.exit(0)).on("close", () => process.exit(1)); setTimeout(() => { console.log("stalled"); process.exit(0); }, 5000)`;
  const greeting = () => lab.paste(`${kubectl(source, "test")} exec deployment/frontend -c app -- node -e '${listen}'`);
  expect(await until(greeting)).toContain("stalled");
  await lab.record("port-not-opaque", {
    fault: "A server-first port is not marked opaque, and its connections stall",
    requests: "pass",
    ...mendedBy("opaque-port-unmarked"),
  });
  await expect.poll(greeting, { interval: 6000 }).toBe("");
});

test("a tracking label stays off the mirror once the Link excludes it", async () => {
  // A STAND-IN that only has the name: nothing here prunes.
  await lab.add(source, ...caller("argocd-application-controller", { meshed: false }));
  await lab.add(target, appService("tracked", { ...EXPORTED, "argocd.argoproj.io/instance": "shop" }));
  await lab.change("true", patchLink(lab, { excludedLabels: null }));
  await mirrorExists("tracked-east");
  await lab.pasteFix("mirror-pruned");
  await lab.expect({ requests: [{ mirror: "test/tracked-east", ok: true }] });
  expect((await lab.report()).findings).toEqual([]);
});

test("a headless export whose StatefulSet names another Service", async () => {
  await lab.add(target, ...statefulApp("ledger", "other"));
  await lab.podsReady();
  await lab.record("headless-no-hostnames", {
    fault: "A headless export is not its StatefulSet's serviceName",
    codes: ["headless-no-hostnames"],
    requests: [{ mirror: "test/ledger-east", ok: true }],
  });
});

test("a headless export is flattened, and later loses one pod's Endpoints", async () => {
  const controller = `${kubectl(source, MULTICLUSTER)} get deployment/${lab.controller} -o yaml`;
  await lab.paste(`${controller} | grep -v -- '- -enable-headless-services' | kubectl --context west replace -f -`);
  await lab.podsReady();
  await lab.add(target, ...statefulApp("store"));
  await lab.podsReady();
  const perPod = { mirror: "test/store-1-east", via: "store-1.store-east.test", ok: true };
  await lab.record("headless-flattened", {
    fault: "The controller runs without headless mirroring",
    requests: [{ mirror: "test/store-east", ok: true }],
    codes: ["headless-flattened"],
    fix: { code: "headless-flattened", requests: [perPod] },
  });

  // A pod that has only just become ready counts as scaling.
  await lab.paste(`sleep 45; ${kubectl(source, "test")} delete endpoints/store-1-east`);
  await lab.record("headless-host-missing", {
    fault: "One per-pod mirror has lost its Endpoints",
    requests: [
      { mirror: "test/store-0-east", ok: true },
      { ...perPod, ok: false },
    ],
    ...mendedBy("headless-host-missing"),
  });
});

test("a mirror outlives its export while the controller is down", async () => {
  const unexport = await lab.add(target, appService("brief", EXPORTED));
  await mirrorExists("brief-east");
  await lab.change(scale(source, MULTICLUSTER, lab.controller, 0), scale(source, MULTICLUSTER, lab.controller, 1));
  await lab.podsReady();
  await unexport();
  await lab.expectHangingCalls({ mirror: "test/brief-east" });
  await lab.record("mirror-left-over", {
    load: [{}],
    fault: "An export was deleted while the controller was down",
    requests: [{ ok: true }, { mirror: "test/brief-east", ok: false }],
    alive: null,
    codes: ["controller-failing", "mirror-orphaned"],
    fix: { code: "mirror-orphaned", requests: [{ ok: true }], alive: null },
  });
});

test("another Service has the mirror's name", async () => {
  await lab.add(source, appService("taken-east", {}));
  await lab.add(target, appService("taken", EXPORTED));
  await lab.paste(`${restart(source, MULTICLUSTER, lab.controller)}; sleep 75`);
  await lab.record("mirror-name-taken", {
    fault: "A local Service has the name that a mirror would get",
    codes: ["mirror-missing"],
    requests: "pass",
  });
});
