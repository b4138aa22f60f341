import { test } from "vitest";
import { kubectl, patch, restart } from "./commands";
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

test("what an old proxy's counters show", async () => {
  await lab.record("healthy-old", { fault: "None: HTTP and opaque TCP, with an old proxy", ...meshedCalls(true) });
  await lab.record("application-500-old", {
    fault: "None: the application answers every call with 500, behind an old proxy",
    requests: "pass",
    load: [{ paths: ["/broken"], blame: "application" }],
  });
  // An old control plane tells its proxies of a new targetPort only for new pods.
  const portTo = (targetPort: number): string => `
    ${kubectl(lab.target, "test")} patch service/podinfo -p '{"spec":{"ports":[{"port":9898,"targetPort":${targetPort}}]}}'
    ${restart(lab.target, "test", "podinfo")}`;
  await lab.change(portTo(9000), portTo(9898));
  await lab.podsReady();
  await lab.record("nothing-listens-old", {
    fault: "The pods do not listen on the Service's target port, behind an old proxy",
    codes: ["remote-service-unroutable"],
    requests: "fail",
  });
});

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
    fault: "clusterNetworks were fixed, and the caller was not restarted",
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
