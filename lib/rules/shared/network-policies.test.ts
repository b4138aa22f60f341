import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { MULTICLUSTER } from "@/e2e/scenarios/cluster";
import { editService, fixOf, probedSnapshot, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { destination, networkPolicy } from "@/e2e/scenarios/modes";
import { flatPair, inletsPair, loadBalancerPair } from "@/e2e/scenarios/pairs";
import { deployment, service } from "@/e2e/scenarios/manifest";

const DNS = { ports: [{ protocol: "UDP", port: 53 }] };
const TO_LINKERD = { to: [{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "linkerd" } } }] };
const toBlock = (cidr, port = 4143, except) => ({ to: [{ ipBlock: { cidr, except } }], ports: [{ port }] });

function callerMay(egress, pair = loadBalancerPair()) {
  pair.source.withApp("test", "batch", [{ port: 80 }]).add(destination());
  pair.source
    .add(networkPolicy("test", { podSelector: { matchLabels: { app: "frontend" } }, policyTypes: ["Egress"], egress }))
    .settle();
  return pair;
}

const asked = (pair, name = "frontend") => checkedReport(probedSnapshot(pair), { caller: { namespace: "test", name } });

test.each([
  [[], "ports 4143, 8080, 8086, 8090 and 53"],
  [[DNS, TO_LINKERD, toBlock("203.0.113.0/24", 9898)], "port 4143"],
  [[DNS, TO_LINKERD, toBlock("0.0.0.0/0", 4143, ["203.0.113.0/24"])], "port 4143"],
  [[DNS, toBlock("203.0.113.0/24")], "ports 8080, 8086 and 8090"],
  [[DNS, { ...TO_LINKERD, ports: [{ port: 8080 }, { port: 8086 }] }, toBlock("203.0.113.0/24")], "port 8090"],
])("a named caller whose egress is %j is not shown as working", (egress, ports) => {
  const report = asked(callerMay(egress));
  expect(verdictOf(report)).toEqual(["untested", "warning network-blocked traffic:client>mirror"]);
  expect(report.findings[0].summary).toBe(
    `NetworkPolicy \`lockdown\` in \`west\` does not allow traffic from \`frontend\` to ${ports}.`,
  );
});

test("the fix adds a policy that allows just what was shut", () => {
  const pair = callerMay([DNS]);
  pair.source.add(asked(pair).findings[0].fixes[0].steps[0].change.manifest);
  expect(verdictOf(asked(pair))).toEqual(["working"]);
});

test("egress that covers the way, another workload, and callers that were not named are fine", () => {
  expect(verdictOf(asked(callerMay([DNS, TO_LINKERD, { ports: [{ port: 4000, endPort: 5000 }] }])))).toEqual([
    "working",
  ]);
  expect(verdictOf(asked(callerMay([]), "batch"))).toEqual(["working"]);
  expect(verdict(callerMay([]))).toEqual(["untested"]);
});

test("a tunnel server in the cluster is a pod, and on a flat network the caller dials the pods' own ports", () => {
  const toTunnel = { to: [{ namespaceSelector: {}, podSelector: { matchLabels: { app: "linkerd-tunnel" } } }] };
  expect(asked(callerMay([DNS, TO_LINKERD, toTunnel], inletsPair())).findings).toEqual([]);
  expect(asked(callerMay([DNS, TO_LINKERD, toBlock("10.52.0.0/16")], flatPair())).findings[0].summary).toContain(
    "ports 9898 and 9999",
  );
});

function guarded(namespace, ingress, pair = loadBalancerPair()) {
  pair.target.add(networkPolicy(namespace, { ingress }));
  return pair;
}

test("a policy that admits only pods to the gateway is suspected until a probe tells", () => {
  const pair = guarded(MULTICLUSTER, [{ from: [{ namespaceSelector: {} }] }]);
  expect(verdict(pair)).toEqual(["untested", "warning network-blocked traffic:loadbalancer>gateway"]);
  expect(verdict(pair, { 4143: "timed-out", 4191: "timed-out" })).toEqual([
    "failing",
    "error network-blocked traffic:loadbalancer>gateway",
  ]);
  expect(verdict(pair, {})).toEqual(["working"]);
  expect(verdict(guarded(MULTICLUSTER, [{ from: [{ namespaceSelector: {} }] }], inletsPair()))).toEqual(["untested"]);
  expect(verdict(guarded(MULTICLUSTER, [{ from: [{ ipBlock: { cidr: "198.51.100.0/24" } }] }]))).toEqual(["untested"]);
});

test("the exported pods must admit the gateway", () => {
  const pair = guarded("test", [{ from: [{ podSelector: {} }] }]);
  expect(verdict(pair, {})).toEqual(["untested", "warning network-blocked traffic:service>pods"]);
  expect(fixOf(reportOf(pair), "network-blocked")).toContain(`kubernetes.io/metadata.name: ${MULTICLUSTER}`);
  expect(verdict(guarded("test", [{ ports: [{ port: 9898 }] }]))).toEqual(["untested"]);
});

function admitting(ranges, externalIp) {
  const pair = loadBalancerPair();
  editService(pair.target, "linkerd-gateway", { loadBalancerSourceRanges: ranges });
  if (externalIp)
    pair.source.find("Node", "west-node-1").status.addresses.push({ type: "ExternalIP", address: externalIp });
  return pair;
}

test("source ranges are doubted only where the calling cluster's own address is known", () => {
  const pair = admitting(["192.0.2.0/24"], "198.51.100.4");
  expect(verdict(pair)).toEqual(["untested", "warning network-blocked traffic:endpoints>loadbalancer"]);
  expect(fixOf(reportOf(pair), "network-blocked")).toContain('["192.0.2.0/24","198.51.100.4/32"]');
  expect(verdict(admitting(["198.51.100.0/24"], "198.51.100.4"))).toEqual(["untested"]);
  expect(verdict(admitting(["192.0.2.0/24"]))).toEqual(["untested"]);
});

test("DNS is judged on the port of its pods, and on either usual one where those were not read", () => {
  const withDnsOn = (port, podPort) => {
    const pair = callerMay([{ ports: [{ protocol: "UDP", port }, { protocol: "TCP" }] }]);
    if (podPort)
      pair.source.add(
        service("openshift-dns", "dns-default", { ports: [{ port: 53, protocol: "UDP", targetPort: podPort }] }),
      );
    return asked(pair).findings.map(({ summary }) => /port (.*)\./.exec(summary)[1]);
  };
  expect([withDnsOn(5353, 5353), withDnsOn(5353), withDnsOn(53), withDnsOn(53, 5353)]).toEqual([[], [], [], ["5353"]]);
});

test("a policy on the control plane can shut proxies out too, and its fix admits them all", () => {
  const pair = loadBalancerPair();
  pair.source.add(destination(), networkPolicy("linkerd", { ingress: [{ ports: [{ port: 8086 }] }] })).settle();
  const [{ summary, fixes }] = reportOf(pair).findings;
  expect(summary).toBe(
    "NetworkPolicy `lockdown` in `west` does not allow traffic to `linkerd-destination` on port 8090.",
  );
  expect(fixes[0].steps[0].change.manifest.spec.ingress).toEqual([{ ports: [{ protocol: "TCP", port: 8090 }] }]);
});

test("the gateway must reach its own control plane and the exported pods", () => {
  const gatewayMay = (egress) => {
    const pair = loadBalancerPair();
    pair.target.add(networkPolicy(MULTICLUSTER, { policyTypes: ["Egress"], egress }));
    return verdict(pair, {});
  };
  const toControlPlane = { ports: [8080, 8086, 8090].map((port) => ({ port })) };
  expect(gatewayMay([DNS, toControlPlane])).toEqual(["untested", "warning network-blocked traffic:gateway>service"]);
  expect(gatewayMay([DNS, { to: [{ namespaceSelector: {} }] }])).toEqual(["working"]);
});

test("DNS must be open towards its pods, or towards an address", () => {
  const withDnsTo = (peer) => {
    const pair = callerMay([{ ...DNS, to: [peer] }, { ports: [{ protocol: "TCP" }] }]);
    pair.source.add(
      deployment("kube-system", "coredns", { name: "coredns", image: "coredns" }, { meshed: false }),
      service("kube-system", "kube-dns", { selector: { app: "coredns" }, ports: [{ port: 53, protocol: "UDP" }] }),
    );
    pair.source.settle();
    return asked(pair).mirrors[0].status;
  };
  const peers = [{ podSelector: {} }, { namespaceSelector: {} }, { ipBlock: { cidr: "169.254.20.10/32" } }];
  expect(peers.map(withDnsTo)).toEqual(["untested", "working", "working"]);
});

test("the exported pods' proxies must reach DNS, identity and policy", () => {
  const podsMay = (egress) => {
    const pair = loadBalancerPair();
    pair.target.add(networkPolicy("test", { policyTypes: ["Egress"], egress }));
    return verdict(pair, {});
  };
  expect(podsMay([])).toEqual(["untested", "warning network-blocked traffic:service>pods"]);
  expect(podsMay([DNS, { ports: [{ port: 8080 }, { port: 8090 }] }])).toEqual(["working"]);
});
