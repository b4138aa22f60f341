// The chart with the real image, installed and used as the manual says. The tests follow on from one another.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chromium, type Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { PRODUCT_ARCHIVE, PRODUCT_IMAGE } from "../../scripts/lab/product-image.js";
import { headline, markedEdges } from "../support/browser";
import { diagnoseJson } from "../support/programs";
import { Lab } from "./lab";
import { DATA_NODE_PORT, loadBalancer, nodePort, tunnel, UPSTREAMS } from "./setups";
import { until } from "./until";

const lab = new Lab();
const { west, east } = lab;
const KUBECTL = "kubectl --context west -n mirrorpath";
const TOKEN = "a-token-that-is-only-for-the-lab-0123456789";
/** The kubelet takes up to 90 s to bring a new Secret into a pod. */
const PATIENCE = 180;
let browser: Browser;

async function dashboardPods() {
  const pods = await west.api.list("v1", "Pod");
  return pods.filter(({ metadata }) => metadata.labels["app.kubernetes.io/name"] === "mirrorpath");
}

/** Gives the URL of a port-forward that lasts for the test. */
async function portForward(target: string): Promise<string> {
  const [program, ...args] = lab.shell(`exec ${KUBECTL} port-forward ${target} :8484`);
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => void child.kill());
  const [said] = await once(child.stdout, "data");
  return `http://${/127\.0\.0\.1:\d+/.exec(said)[0]}`;
}

async function reportAt(url: string, headers = {}) {
  return (await fetch(`${url}/api/v1/report`, { headers })).json();
}

async function open(url: string) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("response", (response) => response.status() >= 500 && problems.push(response.url()));
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** The status that an application's pod gets from a URL, or why it gets none. */
async function fromAnotherPod(url: string, headers = {}): Promise<string> {
  const script = `fetch("${url}", ${JSON.stringify({ headers })}).then((r) => r.status, (e) => e.cause.code).then(String).then(console.log)`;
  return (await lab.paste(`kubectl --context west -n test exec deployment/frontend -- node -e '${script}'`)).trim();
}

const screenshot = (page, name) => page.screenshot({ path: `test-results/screens/chart-${name}.png`, fullPage: true });

beforeAll(async () => {
  if (!existsSync(PRODUCT_ARCHIVE)) throw new Error("The image was not built. See the output of npm run test:lab.");
  await lab.startBare([PRODUCT_ARCHIVE]);
  await lab.podsReady(PATIENCE);
  await lab.setUp(nodePort());
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
}, 600_000);
afterAll(() => browser?.close());

describe("mirrorpath install, with its defaults", { tags: ["smoke"] }, () => {
  beforeAll(async () => {
    await lab.paste(
      `node bin/mirrorpath.js install --image ${PRODUCT_IMAGE} --set clusterName=west | kubectl --context west apply -f -`,
    );
    await lab.podsReady(PATIENCE);
  }, 240_000);

  test("with neither Secrets nor the far side, it probes up to the gateway, finds nothing, and says what is unread", async () => {
    const url = await portForward("deployment/mirrorpath");
    await until(async () => {
      const { clusters, mirrors, links, findings } = await reportAt(url);
      expect(clusters).toMatchObject([{ name: "west", state: "ready", reads: { Secret: "forbidden" } }]);
      expect(mirrors).toMatchObject([{ status: "unknown", reason: expect.stringContaining("east was not read") }]);
      expect(links[0].probes).toContainEqual(
        expect.objectContaining({ lane: "traffic", outcome: "passed", counts: true }),
      );
      expect(links[0].lanes.api.status).toBe("unknown");
      expect(findings).toEqual([]);
    });
    const page = await open(url);
    await expect.poll(() => headline(page)).toBe("1 of 1 mirror unknown");
    await screenshot(page, "default");
  });

  test("another pod cannot connect to it", async () => {
    const [{ status }] = await dashboardPods();
    expect(await fromAnotherPod(`http://${status.podIP}:8484/healthz`)).toBe("ECONNREFUSED");
  });

  test("the image holds the demo and the findings' pages, and no build tools", async () => {
    const inPod = (command) => lab.paste(`${KUBECTL} exec deployment/mirrorpath -- node ${command}`);
    expect(await inPod("bin/mirrorpath.js explain network-blocked")).toContain("network-blocked");
    const listing = await inPod(`-p 'fs.readdirSync(".", { recursive: true }).join("\\n")'`);
    expect(listing).toContain("demo/inlets-report.json");
    expect(listing).not.toMatch(/^node_modules\/(typescript|vitest|esbuild)\/|^\.npmrc/m);
  });

  test("the far side is read once its kubeconfig is applied, with no restart", async () => {
    const [before] = await dashboardPods();
    await lab.paste(`
      node bin/mirrorpath.js kubeconfig account | kubectl --context east apply -f -
      node bin/mirrorpath.js kubeconfig --context east --timeout 60 | kubectl --context west apply --server-side -f -
    `);
    // Any change to a pod has the kubelet look at its volumes at once.
    await lab.paste(`${KUBECTL} annotate pod ${before.metadata.name} lab/look=now`);
    const url = await portForward("deployment/mirrorpath");
    await until(async () => {
      const { mirrors, notEvaluated } = await reportAt(url);
      expect(mirrors[0].status).toBe("working");
      expect(mirrors[0].hops.at(-1)).toMatchObject({ kind: "pods", cluster: "east", resolved: true });
      expect(notEvaluated.filter(({ kind }) => kind !== "Secret")).toEqual([]);
    }, PATIENCE);
    expect(await dashboardPods()).toMatchObject([
      { metadata: { uid: before.metadata.uid }, status: { containerStatuses: [{ restartCount: 0 }] } },
    ]);
  });

  const withLinkPort = (setup, port) => ({ ...setup, link: { ...setup.link, port } });

  // The NodePort comes last, because the tests that follow use it.
  test.each([
    ["LoadBalancer", "link-port-wrong", withLinkPort(loadBalancer(), 4144)],
    ["tunnel", "tunnel-upstream-wrong", tunnel({ upstreams: ["tcp:6143=podinfo.test:9898", UPSTREAMS.probe] })],
    ["NodePort", "link-port-wrong", withLinkPort(nodePort(), 4143)],
  ])("behind a %s it finds %s, and the printed fix makes real requests pass", async (_, code, setup) => {
    await lab.setUp(setup);
    const url = await portForward("deployment/mirrorpath");
    const verdictIn = ({ mirrors, findings }) => [mirrors[0].status, ...findings.map((finding) => finding.code)];
    await until(async () => expect(verdictIn(await reportAt(url))).toEqual(["failing", code]), PATIENCE);
    expect(await lab.requests(1)).not.toContain("200");
    // The pod does not know the user's kubectl contexts, so the fix is taken from the command line.
    const { report } = await diagnoseJson(["--probes", "off"], lab.env);
    const [{ steps }] = report.findings.find((finding) => finding.code === code).fixes;
    await lab.paste(steps.map(({ command }) => command).join("\n"));
    await until(async () => {
      expect(verdictIn(await reportAt(url))).toEqual(["working"]);
      expect(await lab.requests(3)).toEqual(["200", "200", "200"]);
    }, PATIENCE);
  });

  test("the browser is led to an edge that a firewall breaks, as measured from that pod", async () => {
    const [{ metadata }] = await dashboardPods();
    const url = await portForward("deployment/mirrorpath");
    const page = await open(url);
    const lift = await lab.fault(east.main.firewall(DATA_NODE_PORT, west.main));
    expect(await lab.requests(1)).not.toContain("200");
    await until(async () => expect(await headline(page)).toMatch(/failing/), PATIENCE);
    await page
      .getByRole("link", { name: /podinfo-east/ })
      .first()
      .click();
    await expect.poll(() => markedEdges(page, "error")).toEqual(["traffic:endpoints>nodeport"]);
    expect(await page.locator("[data-code=network-blocked]").first().innerText()).toContain(
      `the pod ${metadata.name} in west`,
    );
    expect((await reportAt(url)).findings).toMatchObject([{ code: "network-blocked", basis: "measured" }]);
    await screenshot(page, "failing");

    await lift();
    await until(async () => expect((await reportAt(url)).mirrors[0].status).toBe("working"), PATIENCE);
    await expect.poll(() => markedEdges(page, "error")).toEqual([]);
  });

  test("it has kept those faults in SQLite on its emptyDir, and the command in the pod lists them", async () => {
    const listed = await lab.paste(`${KUBECTL} exec deployment/mirrorpath -- node bin/mirrorpath.js incidents -o json`);
    const { incidents, history } = JSON.parse(listed);
    expect([history.storage, ...incidents.flatMap(({ codes }) => codes)]).toEqual(
      expect.arrayContaining(["sqlite", "link-port-wrong", "network-blocked"]),
    );
  });

  test("SIGTERM stops it with exit code 0, though a page is open", async () => {
    const [pod] = await dashboardPods();
    await headline(await open(await portForward("deployment/mirrorpath")));
    // The finalizer keeps its last status readable. Had it to be killed, the code would be 137.
    await west.api.patch(pod, { metadata: { finalizers: ["lab.test/keep"] } });
    await lab.paste(`${KUBECTL} delete pod ${pod.metadata.name} --grace-period=10 --wait=false`);
    const exitCode = await until(async () => {
      const { status } = (await dashboardPods()).find(({ metadata }) => metadata.uid === pod.metadata.uid);
      return status.containerStatuses[0].state.terminated.exitCode;
    });
    await west.api.patch(pod, { metadata: { finalizers: null } });
    expect(exitCode).toBe(0);
  });

  test("uninstall takes it all away", async () => {
    await lab.paste("node bin/mirrorpath.js uninstall | kubectl --context west delete --ignore-not-found -f -");
    expect(await lab.paste(`${KUBECTL} get namespaces,clusterroles,clusterrolebindings -o name`)).not.toContain(
      "mirrorpath",
    );
  });
});

describe("helm install, shared by two replicas", () => {
  const bearer = { Authorization: `Bearer ${TOKEN}` };

  beforeAll(async () => {
    const [repository, tag] = PRODUCT_IMAGE.split(":");
    const kubeconfig = await lab.paste("node bin/mirrorpath.js kubeconfig --context east -o kubeconfig");
    await lab.paste(`
      kubectl --context west create namespace mirrorpath
      kubectl --context west -n linkerd-multicluster patch secret cluster-credentials-east -p '${JSON.stringify({ data: { kubeconfig: btoa(kubeconfig) } })}'
      ${KUBECTL} create secret generic sign-in --from-literal=token=${TOKEN}
      helm --kube-context west install mirrorpath chart -n mirrorpath --set-string image.repository=${repository},image.tag=${tag} \
        --set clusterName=west,replicaCount=2,service.enabled=true,auth.mode=token,auth.tokenSecret.name=sign-in \
        --set links.useCredentials=true,links.portForward=true,probers.meshed=true,probers.unmeshed=true
    `);
    await lab.podsReady(PATIENCE);
  }, 240_000);

  test("the Service, and a scrape of a pod's address, answer only with the token", async () => {
    const [{ status }] = await dashboardPods();
    for (const url of ["http://mirrorpath.mirrorpath:8484/api/v1/report", `http://${status.podIP}:8484/metrics`]) {
      await expect.poll(() => fromAnotherPod(url)).toBe("401");
      expect(await fromAnotherPod(url, bearer)).toBe("200");
    }
  });

  test("each replica measures all three lanes, and reads the far side with the Link's credentials", async () => {
    const pods = await dashboardPods();
    expect(pods).toHaveLength(2);
    for (const { metadata } of pods) {
      const url = await portForward(`pod/${metadata.name}`);
      await until(async () => {
        const { mirrors, links, findings } = await reportAt(url, bearer);
        // These credentials cannot read the target's policies, so a handshake is not enough.
        expect(mirrors).toMatchObject([{ status: "untested", confirmedTo: "gateway" }]);
        expect(links[0]).toMatchObject({
          lanes: { probe: { status: "working" }, api: { status: "working" } },
          linkerd: { alive: true },
        });
        expect(JSON.stringify(links[0].probes)).toContain(`the pod ${metadata.name} in west`);
        expect(findings).toEqual([]);
      }, PATIENCE);
    }
  });

  test("a viewer who signed in at one replica is shown the mirror by the other", async () => {
    const mirrorAt = async ({ metadata }) =>
      `${await portForward(`pod/${metadata.name}`)}/mirrors/west/test/podinfo-east`;
    const [first, second] = await dashboardPods();
    const page = await open(await mirrorAt(first));
    await page.getByLabel("Token").fill(TOKEN);
    await page.getByRole("button", { name: "Sign in" }).click();
    await expect.poll(() => headline(page)).toContain("test/podinfo-east");
    await page.goto(await mirrorAt(second));
    await expect.poll(() => page.locator("body").innerText()).toContain(`the pod ${second.metadata.name} in west`);
  });

  test("its probers answer: the unmeshed one a laptop, and the meshed one the dashboard's account", async () => {
    await lab.injectMeshedProber();
    const diagnose = "node bin/mirrorpath.js diagnose test/podinfo-east -o json";
    const mirrorBy = async (command) => JSON.parse(await lab.paste(command)).mirrors[0];
    await until(async () => expect(await mirrorBy(`${diagnose} --probes pod`)).toMatchObject({ status: "working" }));
    const inPod = `${KUBECTL} exec deployment/mirrorpath -- ${diagnose} --request 'GET /'`;
    await until(async () => expect(await mirrorBy(inPod)).toMatchObject({ request: { outcome: "passed" } }));
  });
});
