import { test } from "vitest";
import { patch, restart } from "./commands";
import { meshedCalls, nodePortReportLab } from "./nodeport-report";
import { testProbeFootprint } from "./probe-footprint";

const lab = nodePortReportLab("old");

test("the gateway is alive, calls fail, and the fix mends them", () =>
  lab.record("nodeport-report", {
    fault: "NodePort as reported: clusterNetworks list the pods and not the Services",
    codes: ["networks-omit-services"],
    ...meshedCalls(false),
    fix: { code: "networks-omit-services", ...meshedCalls(true) },
  }));

test("a caller that was injected before the list was mended still fails", async () => {
  const { source } = lab;
  const config = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "linkerd-config", namespace: "linkerd" } };
  const { values } = (await source.api.list("v1", "ConfigMap")).find(
    ({ metadata }) => metadata.name === config.metadata.name,
  ).data;
  const install = async (text: string): Promise<void> => {
    await source.api.patch(config, { data: { values: text } });
    await lab.paste(restart(source, "linkerd", "linkerd-proxy-injector"));
    await lab.podsReady();
    await lab.injectorReady(source);
  };
  await install(values.replace(/^clusterNetworks: .*$/m, `clusterNetworks: ${source.podRange}`));
  await lab.paste(restart(source, "test", "frontend"));
  await lab.podsReady();
  await install(values);
  await lab.record("caller-networks-stale", {
    fault: "clusterNetworks were mended, and the caller was not restarted",
    codes: ["proxy-config-stale"],
    ...meshedCalls(false),
    fix: { code: "proxy-config-stale", ...meshedCalls(true) },
  });
});

test("an old proxy dials a probe port that the probe Service lacks", async () => {
  const ports = [{ name: "mc-probe", port: 4191 }];
  await lab.paste(patch(lab.source, "linkerd-multicluster", `service/${lab.probeService}`, { spec: { ports } }));
  await lab.paste(restart(lab.source, "linkerd-multicluster", lab.controller));
  await lab.podsReady();
  await lab.record("probe-service-port-old", {
    fault: "The probe Service lacks the Link's probe port, with an old proxy",
    codes: ["probe-service-port"],
    requests: "pass",
  });
});

testProbeFootprint(lab);
