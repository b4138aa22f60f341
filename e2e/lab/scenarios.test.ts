import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect, createServer as createTcpServer } from "node:net";
import { describe, expect, test } from "vitest";
import { GATEWAY_HOST } from "../scenarios/pairs";
import { certify } from "../support/certificates";
import { writeKubeconfig } from "../support/kubeconfig";
import { diagnoseJson } from "../support/programs";
import { standInDataPort } from "../support/stand-in-gateway";
import { WORK_FOLDER } from "./machine";
import { onBothLanes, WatchedLab } from "./scenario";
import {
  BALANCER_NAME,
  CONTROL_NODE_PORT,
  DATA_NODE_PORT,
  EAST_NODES,
  loadBalancer,
  nodePort,
  tunnel,
  UPSTREAMS,
} from "./setups";
import { splice } from "./stand-ins/splice";
import { until } from "./until";

const lab = new WatchedLab();
const { west, east } = lab;
const GATEWAY_SERVICE = "kubectl --context east -n linkerd-multicluster patch service linkerd-gateway";

/** Each hop of the traffic lane that was probed, with its outcome. */
function probedHops({ mirrors }) {
  return Object.fromEntries(
    mirrors[0].hops.filter(({ probe }) => probe).map(({ kind, probe }) => [kind, probe.outcome]),
  );
}

describe("a healthy setup stays working", () => {
  test.each([
    ["LoadBalancer", loadBalancer(), ["mirror", "loadbalancer", "gateway"]],
    ["LoadBalancer by name", loadBalancer(BALANCER_NAME), ["mirror", "endpoints", "loadbalancer", "gateway"]],
    ["NodePort", nodePort(EAST_NODES), ["mirror", "nodeport", "gateway"]],
    ["tunnel", tunnel(), ["mirror", "tunnel-service", "tunnel-server", "tunnel-client", "gateway"]],
  ])("%s", async (_, setup, hops) => {
    await lab.setUp(setup);
    await lab.expectWorking((report) => {
      expect(probedHops(report)).toEqual(Object.fromEntries(hops.map((hop) => [hop, "passed"])));
      expect(report.links[0]).toMatchObject({
        lanes: { probe: { status: "working" }, api: { status: "working" } },
        linkerd: { alive: true, disagreement: null },
      });
    });
  });

  test("a NodePort that loses a packet now and then", async () => {
    await lab.setUp(nodePort());
    await lab.expectWorking();
    await lab.fault(east.main.firewall(DATA_NODE_PORT, west.main, { everyNth: 7 }));
    const seen = new Set();
    // Until three whole rounds of probes have run over the lossy link.
    for (const rounds = new Set(); rounds.size < 4;) {
      const { mirrors, links } = await lab.dashboard.report();
      seen.add(mirrors[0].status);
      rounds.add(links[0].probes.find(({ hop }) => hop === "nodeport").at);
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
    expect([...seen]).toEqual(["working"]);
  });
});

test("1. the endpoint is another Service's ClusterIP", async () => {
  await lab.setUp(tunnel({ headless: false }));
  const report = await lab.expect(
    {
      requests: "fail",
      status: "degraded",
      findings: { "address-is-cluster-ip": ["traffic:endpoints>tunnel-service"] },
    },
    (report) => {
      expect(report.findings[0].basis).toBe("measured");
      expect(probedHops(report)).toMatchObject({
        mirror: expect.stringMatching(/timed-out|unreachable/),
        "tunnel-service": "passed",
      });
    },
  );
  await lab.mend(report.findings[0]);
  await lab.expectWorking();
  await lab.paste("kubectl --context west -n inlets delete service tunnel-data-headless");
});

test("2. a firewall drops the data NodePort and lets the probe port through", async () => {
  await lab.setUp(nodePort());
  await lab.expectWorking();
  const lift = await lab.fault(east.main.firewall(DATA_NODE_PORT, west.main));
  const report = await lab.expect(
    {
      requests: "fail",
      status: "failing",
      findings: { "network-blocked": ["traffic:endpoints>nodeport"] },
    },
    (report) => {
      expect(report.findings[0].explanation).toContain("the fault is between the clusters");
      expect(report.links[0].linkerd).toMatchObject({
        alive: true,
        disagreement: expect.stringContaining("traffic lane is failing"),
      });
    },
  );
  await lab.mend(report.findings[0]);
  await lift();
  await lab.expectWorking();
});

test("3. the NodePorts were reassigned", async () => {
  await lab.setUp(nodePort());
  await lab.expectWorking();
  await lab.paste(
    `${GATEWAY_SERVICE} -p '{"spec":{"ports":[{"port":4143,"nodePort":32143},{"port":4191,"nodePort":32191}]}}'`,
  );
  const report = await lab.expect({
    requests: "fail",
    status: "failing",
    findings: { "link-port-wrong": onBothLanes("endpoints>nodeport") },
  });
  await lab.mend(report.findings[0]);
  await lab.expectWorking();
});

test("4. externalTrafficPolicy is Local, and the listed node has no gateway pod", async () => {
  await lab.setUp(nodePort([EAST_NODES[1]]));
  await lab.expectWorking();
  await lab.paste(`${GATEWAY_SERVICE} -p '{"spec":{"externalTrafficPolicy":"Local"}}'`);
  const report = await lab.expect({
    requests: "fail",
    status: "failing",
    findings: { "node-lacks-gateway-pod": onBothLanes("nodeport>gateway") },
  });
  await lab.mend(report.findings[0]);
  await lab.expectWorking();
});

test("5. the tunnel client is disconnected while its pod is Ready", async () => {
  await lab.setUp(tunnel());
  await lab.expectWorking();
  const lift = await lab.fault(west.main.firewall(CONTROL_NODE_PORT, east.main));
  const report = await lab.expect(
    {
      requests: "fail",
      status: "failing",
      findings: { "tunnel-disconnected": onBothLanes("tunnel-server>tunnel-client") },
    },
    (report) => {
      expect(probedHops(report)).toMatchObject({
        "tunnel-server": "refused",
        "tunnel-client": "timed-out",
        gateway: "passed",
      });
    },
  );
  await lab.podsReady();
  await lab.mend(report.findings[0]);
  await lift();
  await lab.expectWorking();
});

test.each([
  ["another Service, which the objects show", "podinfo.test:9898"],
  ["an outside name, which only a probe can judge", "gateway.example.test:4143"],
])("6. the tunnel's upstream is wrong: %s", async (_, upstream) => {
  await lab.setUp(tunnel({ upstreams: [`tcp:6143=${upstream}`, UPSTREAMS.probe] }));
  const report = await lab.expect(
    {
      requests: "fail",
      status: "failing",
      findings: { "tunnel-upstream-wrong": ["traffic:tunnel-client>gateway"] },
    },
    (report) => {
      expect(report.findings[0].basis).toBe("measured");
    },
  );
  await lab.mend(report.findings[0]);
  await lab.expectWorking();
});

test("7. the tunnel carries the data port as HTTP", async () => {
  await lab.setUp(tunnel({ httpPort: 6143, upstreams: [`http://${GATEWAY_HOST}:4143`, UPSTREAMS.probe] }));
  const report = await lab.expect(
    {
      requests: "fail",
      status: "failing",
      findings: { "tunnel-port-as-http": ["traffic:tunnel-service>tunnel-server"] },
    },
    (report) => {
      expect(probedHops(report)["tunnel-server"]).toBe("not-tls");
    },
  );
  await lab.mend(report.findings[0]);
  await lab.expectWorking();
});

test("8. one of three gateway addresses is dead", async () => {
  const setup = nodePort(EAST_NODES);
  // Linkerd's probe would otherwise meet the dead node three times running, now and then, and stop all traffic.
  setup.link.failureThreshold = 100;
  await lab.setUp(setup);
  await lab.expectWorking();
  await lab.fault(east.nodes[2].unplug());
  const report = await lab.expect(
    {
      requests: "partly fail",
      status: "degraded",
      findings: { "network-blocked": onBothLanes("endpoints>nodeport") },
    },
    (report) => {
      expect(report.findings[0].summary).toContain(EAST_NODES[2]);
    },
  );
  await lab.mend(report.findings[0]);
  await lab.expectWorking();
});

test("9. the gateway's host name does not resolve", async () => {
  await lab.setUp(loadBalancer("gone.east.test"));
  const findings = { "link-address-unresolved": onBothLanes("mirror>endpoints") };
  const report = await lab.expect({ requests: "fail", status: "failing", findings });
  await lab.mend(report.findings[0]);
  await lab.expectWorking();
});

test("10. something else answers on the gateway's address", async () => {
  await lab.setUp(loadBalancer());
  const outsider = await certify("CN=some public authority");
  const impostors = {
    "not-tls": createHttpServer(),
    "tls-terminated": createHttpsServer(await certify("CN=www", { issuer: outsider, dnsNames: ["www.example.test"] })),
    "other-identity": await standInDataPort(lab.root, {
      identity: "web.shop.serviceaccount.identity.linkerd.cluster.local",
    }),
    "other-root": await standInDataPort(outsider),
  };
  for (const [outcome, server] of Object.entries(impostors)) {
    const lift = await lab.fault(lab.replaceBalancer(server));
    const report = await lab.expect(
      {
        requests: "fail",
        status: "failing",
        findings: { "gateway-foreign": ["traffic:endpoints>loadbalancer"] },
      },
      (report) => {
        expect(probedHops(report)).toMatchObject({ loadbalancer: outcome, gateway: "passed" });
      },
    );
    await lab.mend(report.findings[0]);
    await lift();
  }
  await lab.expectWorking();
});

test("11. the target's API server is unreachable while traffic flows", async () => {
  await lab.setUp(nodePort());
  const lift = await lab.fault(east.main.firewall(6443, west.main));
  const report = await lab.expect(
    {
      requests: "pass",
      status: "working",
      findings: { "api-unreachable": ["api:client>service"] },
    },
    (report) => {
      expect(report.links[0].lanes.api.status).toBe("failing");
    },
  );
  await lab.mend(report.findings[0]);
  await lift();
  await lab.expectWorking();
});

test("12. the balancer has no backend, and then is told to add a PROXY header", async () => {
  await lab.setUp(loadBalancer());
  const edge = ["traffic:loadbalancer>gateway"];
  const lift = await lab.fault(lab.replaceBalancer(createTcpServer((socket) => socket.destroy())));
  const empty = await lab.expect({ requests: "fail", status: "failing", findings: { "balancer-no-backends": edge } });
  await lab.mend(empty.findings[0]);
  await lift();

  const withHeader = createTcpServer((caller) => {
    const onward = connect(DATA_NODE_PORT, EAST_NODES[0]);
    onward.write("PROXY TCP4 192.0.2.1 192.0.2.2 40000 4143\r\n");
    splice(caller, onward);
  });
  const obey = await lab.fault(lab.replaceBalancer(withHeader));
  await lab.paste(
    "kubectl --context east -n linkerd-multicluster annotate service/linkerd-gateway service.beta.kubernetes.io/scw-loadbalancer-proxy-protocol-v1=4143",
  );
  const altered = await lab.expect({
    requests: "fail",
    status: "failing",
    findings: { "balancer-alters-stream": edge },
  });
  await lab.mend(altered.findings[0]);
  await obey();
  await lab.expectWorking();
});

test("a second tunnel server has no client, which is the one cause", async () => {
  const setup = tunnel();
  // Otherwise three of Linkerd's probes in a row land on that pod, now and then, and the mirror is emptied.
  await lab.setUp({ ...setup, link: { ...setup.link, failureThreshold: 1000 } });
  await lab.expectWorking();
  await lab.paste("kubectl -n inlets scale deployment tunnel --replicas=2");
  const { findings } = await lab.expect(
    {
      requests: "partly fail",
      status: "degraded",
      findings: { "tunnel-disconnected": onBothLanes("tunnel-server>tunnel-client") },
    },
    (report) => expect(report.findings[0]).toMatchObject({ basis: "measured", title: "Server pod has no client" }),
  );
  await lab.paste(findings[0].fixes[0].steps.map(({ command }) => command).join("\n"));
  await lab.expectWorking();
});

test("a gateway that resets 30% of its connections is steadily degraded, and for a while after", async () => {
  await lab.setUp(nodePort());
  await lab.expectWorking();
  const lift = await lab.fault(east.main.resetSome(DATA_NODE_PORT, west.main, 0.3));
  await lab.expect(
    {
      requests: "partly fail",
      status: "degraded",
      findings: { "connections-dropped": ["traffic:endpoints>nodeport"] },
    },
    ({ findings }) => expect(findings[0].summary).toMatch(/^About \d0% of connections to the data port of `east`/),
  );
  const verdictsOver = async (count) => {
    const [seen, rounds] = [new Set(), new Set()];
    while (rounds.size <= count) {
      const { mirrors, links, findings } = await lab.dashboard.report();
      seen.add([mirrors[0].status, ...findings.map(({ id, edges }) => `${id} ${edges[0].id}`)].join());
      rounds.add(links[0].probes.find(({ hop }) => hop === "nodeport").at);
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
    return [...seen];
  };
  const steady = await verdictsOver(8);
  expect(steady).toEqual([expect.stringMatching(/^degraded,connections-dropped:[^,]+$/)]);
  await lift();
  expect(await verdictsOver(4)).toEqual(steady);
  await lab.expectWorking();
});

describe("where probes run", () => {
  test("on a node of the calling cluster, they need no prober", async () => {
    await lab.setUp(nodePort());
    await lab.expectWorking();
    const command = ["env", `KUBECONFIG=${lab.env.KUBECONFIG}`, process.execPath, `${process.cwd()}/bin/mirrorpath.js`];
    const report = JSON.parse(await west.main.run(...command, "diagnose", "-o", "json", "--prober-namespace", "none"));
    expect(report.mirrors[0].reason).toContain("from the node west-1 in west");
  });

  test("a viewer who may not port-forward gets no probe and no metrics, and no blame", async () => {
    await lab.setUp(nodePort());
    await lab.expectWorking();
    const token = await lab.paste(`{
      kubectl create serviceaccount viewer
      kubectl create clusterrole viewer --verb=get,list,watch --resource=links,services,endpoints,pods,nodes,configmaps
      kubectl create clusterrolebinding viewer --clusterrole=viewer --serviceaccount=default:viewer
    } >/dev/null; kubectl create token viewer`);
    const env = writeKubeconfig(`${WORK_FOLDER}/viewer`, {
      west: { ...west.context(), user: { token: token.trim() } },
      east: east.context(),
    });
    const { report, stderr } = await diagnoseJson(["--probes", "pod"], env);
    expect([report.mirrors[0].status, report.findings, report.links[0].linkerd]).toEqual(["untested", [], null]);
    expect(stderr).toContain("port-forwarding in the namespace mirrorpath is not allowed");
  });

  test("no other pod can reach a prober, and its account can change nothing", async () => {
    const address = await lab.paste(
      "kubectl -n mirrorpath get pods -l app.kubernetes.io/instance=mirrorpath-prober -o jsonpath='{.items[0].status.podIP}'",
    );
    const dial = `require("net").connect(8485, "${address}", () => process.exit(1)).on("error", ({ code }) => console.log(code))`;
    expect(await lab.paste(`kubectl -n test exec deployment/frontend -- node -e '${dial}'`)).toBe("ECONNREFUSED\n");
    const may = (what) =>
      lab.paste(`kubectl auth can-i --as=system:serviceaccount:mirrorpath:mirrorpath-prober ${what} || true`);
    for (const what of ["create pods", "patch services -A", "list secrets -n linkerd", "list configmaps -A"])
      expect(await may(what)).toBe("no\n");
  });

  test("a meshed prober sends a request only when asked, or for a Service that opts in", async () => {
    await lab.setUp(nodePort());
    await lab.installMeshedProber();
    const received = async () =>
      (await lab.paste("kubectl --context east -n test logs deployment/podinfo")).match(/^\w+ \/\w+$/gm) ?? [];
    expect((await lab.expectWorking()).mirrors[0].request).toBeNull();
    expect(await received()).toEqual([]);

    await until(async () => {
      const { report } = await diagnoseJson(["test/podinfo-east", "--request", "HEAD /asked"], lab.env);
      expect(report.mirrors[0].reason).toMatch(/^A real request from the meshed prober in west passed/);
    });
    expect(await received()).toEqual(["HEAD /asked"]);

    await lab.paste("kubectl -n test annotate service podinfo-east mirrorpath/request=/unavailable");
    await lab.expect({
      requests: "pass",
      status: "failing",
      findings: { "request-failed": ["traffic:gateway>service"] },
    });
    await lab.paste("kubectl -n test annotate --overwrite service podinfo-east mirrorpath/request=/healthz");
    await lab.expectWorking(({ mirrors }) =>
      expect(mirrors[0].request).toMatchObject({ outcome: "passed", counts: true }),
    );
  });
});
