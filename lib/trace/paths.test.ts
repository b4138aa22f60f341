import { expect, test } from "vitest";
import { editDeployment, editLink, editService, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { inletsPair, inletsProPair, inletsReport, loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

const kinds = (hops) => hops.map(({ kind }) => kind).join(" ");
const ports = (hops) => hops.map((hop) => hop.in.port);

test("a tunnel in the calling cluster is traced on all three lanes, with each port translation", () => {
  const { mirrors, links } = reportOf(inletsReport({ externalName: false }));
  expect(kinds(mirrors[0].hops)).toBe(
    "client mirror endpoints tunnel-service tunnel-server ingress tunnel-client gateway service pods",
  );
  expect(ports(mirrors[0].hops)).toEqual([null, 9898, 4143, 4143, 6143, 443, 6143, 4143, 9898, 9898]);
  expect(mirrors[0].hops.map(({ cluster }) => cluster)).toEqual([...Array(6).fill("hcloud"), ...Array(4).fill("home")]);
  expect(ports(links[0].lanes.probe.hops)).toEqual([null, 4191, 4191, 4191, 6191, 443, 6191, 4191]);
  expect(kinds(links[0].lanes.api.hops)).toBe("client tunnel-service tunnel-server ingress tunnel-client service");
  expect(ports(links[0].lanes.api.hops)).toEqual([null, 6443, 6443, 443, 6443, 443]);
});

test("a NodePort path", () => {
  const [{ hops }] = reportOf(nodePortPair()).mirrors;
  expect(kinds(hops)).toBe("client mirror endpoints nodeport gateway service pods");
  expect(hops[3]).toMatchObject({
    cluster: "east",
    in: { address: "192.168.111.6", port: 31500 },
    out: { port: 4143 },
  });
});

test("a server outside the clusters is in no cluster", () => {
  const [{ hops }] = reportOf(inletsProPair()).mirrors;
  expect(kinds(hops)).toBe("client mirror endpoints tunnel-server tunnel-client gateway service pods");
  expect(hops[3]).toMatchObject({ cluster: null, resolved: true, out: { address: "198.51.100.7", port: 8123 } });
});

test("an outside server that only its ports tie to the Link is drawn, and unknown", () => {
  const report = reportOf(editLink(inletsProPair(), { gatewayAddress: "10.0.0.50" }));
  expect(verdictOf(report)).toEqual(["unknown"]);
  expect(kinds(report.mirrors[0].hops)).toContain("tunnel-server tunnel-client gateway");
});

test("a tunnel server behind a balancer", () => {
  const pair = inletsPair();
  editService(pair.source, "linkerd-tunnel-data", { type: "LoadBalancer", clusterIP: "10.43.9.9" });
  pair.source.find("Service", "linkerd-tunnel-data").status = { loadBalancer: { ingress: [{ ip: "203.0.113.20" }] } };
  const report = reportOf(editLink(pair, { gatewayAddress: "203.0.113.20" }));
  expect(verdictOf(report)).toEqual(["untested"]);
  expect(kinds(report.mirrors[0].hops)).toContain("endpoints loadbalancer tunnel-service tunnel-server");
});

test("a client behind a shell is unknown", () => {
  const pair = inletsPair();
  editDeployment(pair.target, "linkerd-tunnel-client", (_, container) => {
    container.command = ["sh", "-c"];
    container.args = [`inlets ${container.args.join(" ")}`];
  });
  expect(verdict(pair)).toEqual(["unknown"]);
});

test("IPv6 addresses match however they are spelt", () => {
  const pair = loadBalancerPair();
  pair.target.find("Service", "linkerd-gateway").status = { loadBalancer: { ingress: [{ ip: "2001:db8::a" }] } };
  expect(verdict(editLink(pair, { gatewayAddress: "2001:DB8:0::A" }))).toEqual(["untested"]);
});

test("EndpointSlices stand in for Endpoints", () => {
  const pair = nodePortPair();
  pair.source.remove("Endpoints").add({
    apiVersion: "discovery.k8s.io/v1",
    kind: "EndpointSlice",
    metadata: { name: "podinfo-east-x", namespace: "test", labels: { "kubernetes.io/service-name": "podinfo-east" } },
    endpoints: [{ addresses: ["192.168.111.6"] }],
    ports: [{ port: 31500 }],
  });
  expect(verdict(pair)).toEqual(["untested"]);
});

test("an unread target is unknown even when the handshake passes, and the report says what was not evaluated", () => {
  const report = reportOf({ source: nodePortPair().source }, {});
  expect(verdictOf(report)).toEqual(["unknown"]);
  expect(report.notEvaluated).toContainEqual(
    expect.objectContaining({ cluster: "east", reason: expect.stringContaining("--target east=CONTEXT") }),
  );
});

test("a mirror whose Link was not read is unknown", () => {
  const withoutLink = nodePortPair();
  withoutLink.source.remove("Link");
  expect(verdict(withoutLink)).toEqual(["unknown"]);
});
