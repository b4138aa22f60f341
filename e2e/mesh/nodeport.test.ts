// The NodePort guide, and then what can go wrong with its result.
import { expect, test } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import { DATA_NODE_PORT, PROBE_NODE_PORT } from "../lab/setups";
import { patch, restart } from "./commands";
import { followGuide } from "./guide";
import { mendedBy, RecordingLab } from "./recorder";

const lab = new RecordingLab({});
const { source, target } = lab;

test("the guide ends in a real request that passes", async () => {
  expect(await followGuide(lab, "nodeport")).toContain("A real request from the meshed prober in west passed");
  await lab.record("healthy-nodeport", { fault: "None: a NodePort, set up by the guide", requests: "pass" });
});

test("a firewall drops the data port", async () => {
  await lab.fault(target.main.firewall(DATA_NODE_PORT, source.main));
  await lab.record("data-port-blocked", {
    fault: "A firewall drops the data NodePort",
    codes: ["network-blocked"],
    requests: "fail",
  });
});

test("a firewall drops the probe port, and the controller takes the mirrors out of service", async () => {
  await lab.expect({ requests: "pass" });
  await lab.fault(target.main.firewall(PROBE_NODE_PORT, source.main));
  const { findings } = await lab.record("probe-port-blocked", {
    fault: "A firewall drops the probe NodePort",
    codes: ["network-blocked"],
    requests: "fail",
    alive: false,
  });
  expect(findings[0].evidence.map(({ field }) => field)).toContain("subsets[].notReadyAddresses");
});

test("the probe Service has the chart's default port", async () => {
  const portTo = (port: number): string =>
    patch(source, MULTICLUSTER, `service/${lab.probeService}`, { spec: { ports: [{ name: "mc-probe", port }] } });
  await lab.expect({ requests: "pass" });
  // As after an install with the default: the controller's probe has never passed.
  await lab.change(`${portTo(4191)}; ${restart(source, MULTICLUSTER, lab.controller)}`, portTo(PROBE_NODE_PORT));
  await lab.podsReady();
  await lab.record("probe-service-port", {
    fault: "The probe Service lacks the Link's probe port",
    requests: "pass",
    alive: false,
    ...mendedBy("probe-service-port"),
  });
});

test("the NodePorts were reassigned", async () => {
  const ports = [
    { name: "mc-gateway", port: 4143, nodePort: 32500 },
    { name: "mc-probe", port: 4191, nodePort: 32501 },
  ];
  await lab.paste(patch(target, MULTICLUSTER, "service/linkerd-gateway", { spec: { ports } }));
  // Open connections keep their old translation, so the gateway restarts, as it would in a reinstall.
  await lab.paste(restart(target, MULTICLUSTER, "linkerd-gateway"));
  await lab.podsReady();
  await lab.record("nodeports-reassigned", {
    fault: "The gateway's NodePorts were reassigned",
    requests: "fail",
    alive: false,
    ...mendedBy("link-port-wrong"),
  });
});
