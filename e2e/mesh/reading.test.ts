// The ways to a proxy's counters: its address, the API server, and Prometheus.
import { loadAll } from "js-yaml";
import { expect, test } from "vitest";
import type { Report } from "@/lib/model/report";
import { namespace, service, type Manifest } from "../scenarios/manifest";
import { IMAGES } from "../lab/images";
import { sh, WORK_FOLDER } from "../lab/machine";
import { until } from "../lab/until";
import { startPrometheus } from "../support/prometheus";
import { kubectl } from "./commands";
import { link } from "./linking";
import { underLoad } from "./load";
import { RecordingLab } from "./recorder";
import { APP_PORT, appService, FLAT, MEMBER, UNMESHED_CALLER, workload } from "./workloads";

const lab = new RecordingLab({}, async (own) => {
  await link(own, { gateway: "LoadBalancer" });
  await own.expect({ requests: "pass" });
});
const { source, target } = lab;

async function chartObjects(flags: string, ...kinds: string[]): Promise<Manifest[]> {
  const manifests = await lab.paste(`node bin/mirrorpath.js install -n dashboard --image unused:1 ${flags}`);
  return (loadAll(manifests) as Manifest[]).filter((object) => kinds.includes(object?.kind));
}

test("with the chart's default rights it reads by address inside the cluster, and names the missing right outside", async () => {
  const objects = await chartObjects("", "Namespace", "ServiceAccount", "ClusterRole", "ClusterRoleBinding");
  await source.create(...objects);
  const account = objects.find(({ kind }) => kind === "ServiceAccount").metadata.name;
  const command = `node bin/mirrorpath.js diagnose -o json --context west --as system:serviceaccount:dashboard:${account} --probes off --traffic on`;
  const [[inside, outside]] = await underLoad(lab, [{}], async (): Promise<Report[]> => {
    const reports = await Promise.all([
      source.main.run(...lab.shell(`cd ${process.cwd()}; ${command}`)),
      lab.paste(command),
    ]);
    return reports.map((text) => JSON.parse(text));
  });
  expect(inside.mirrors).toMatchObject([
    { status: "working", confirmedBy: "traffic", callers: [{ name: "frontend" }] },
  ]);
  expect(outside.mirrors).toMatchObject([{ status: "unknown", callers: [] }]);
  expect(outside.clusters[0].traffic).toMatchObject({
    sampledPods: 0,
    unread: [
      {
        reason: "the API server denies access",
        permission: "get on pods/proxy, or get and create on pods/portforward",
      },
    ],
  });
});

test("a Prometheus gives the calls to a gateway mirror, a remote-discovery one and a federated Service", async () => {
  await lab.flatten();
  await lab.add(target, appService("flat", FLAT), appService("shared", MEMBER));
  const mirrors = ["test/flat-east", "test/podinfo-east", "test/shared-federated"];
  await lab.expect({ requests: mirrors.map((mirror) => ({ mirror, ok: true })) });
  await sh("ip", "route", "add", source.podRange, "via", source.main.address);
  const pod = (await source.api.list("v1", "Pod")).find(({ metadata }) => metadata.name.startsWith("frontend"));
  const labels = { namespace: "test", pod: pod.metadata.name };
  const address = await startPrometheus(WORK_FOLDER, {
    scrape_configs: [
      { job_name: "proxy", scrape_interval: "2s", static_configs: [{ targets: [`${pod.status.podIP}:4191`], labels }] },
    ],
  });
  await underLoad(
    lab,
    mirrors.map((mirror) => ({ mirror })),
    () =>
      until(async () => {
        const report = await lab.report("--probes", "off", "--prometheus", `west=http://${address}`);
        expect(report.clusters[0].traffic.source).toBe("prometheus");
        expect(report.mirrors.filter(({ cluster }) => cluster === "west")).toMatchObject(
          mirrors.map(() => ({ confirmedBy: "traffic", callers: [{ name: "frontend" }] })),
        );
      }, 90),
  );
});

test("the chart's policy lets an unmeshed pod through linkerd-viz's", async () => {
  const viz = loadAll(await lab.paste("linkerd --context west viz install")) as Manifest[];
  const own = viz.filter((object) => object?.metadata.name === "prometheus-admin");
  const labels = own.find(({ kind }) => kind === "Server").spec.podSelector.matchLabels;
  // A STAND-IN with the labels and the port's name of that Prometheus.
  const container = { name: "app", image: IMAGES.app.name, ports: [{ name: "admin", containerPort: APP_PORT }] };
  await source.create(
    namespace("linkerd-viz"),
    ...own,
    ...workload("linkerd-viz", "prometheus", container, { labels }),
    service("linkerd-viz", "prometheus", { selector: labels, ports: [{ port: APP_PORT }] }),
  );
  await lab.podsReady();
  const ask = `fetch("http://prometheus.linkerd-viz:${APP_PORT}/").then(({ status }) => console.log(status))`;
  const status = async (): Promise<string> =>
    (
      await lab.paste(`${kubectl(source, "test")} exec deployment/${UNMESHED_CALLER.split("/")[1]} -- node -e '${ask}'`)
    ).trim();
  expect(await until(status)).toBe("403");
  await source.create(
    ...(await chartObjects(
      `--set 'linkerdViz.admitNetworks={${source.podRange}}'`,
      "NetworkAuthentication",
      "AuthorizationPolicy",
    )),
  );
  await expect.poll(status, { interval: 1000 }).toBe("200");
});
