import { expect, test } from "vitest";
import {
  annotatePods,
  crash,
  editLink,
  fixOf,
  replaceInArgs,
  reportOf,
  verdict,
  verdictOf,
} from "@/e2e/scenarios/edits";
import { GATEWAY_HOST } from "@/e2e/scenarios/pairs";
import { uplinkPair } from "@/e2e/scenarios/relays";

const OWN_SERVICE = { gatewayAddress: "east.tunnels.svc.cluster.local" };
const CLUSTER_IP = "warning address-is-cluster-ip traffic:endpoints>tunnel-service";

function withoutDataPort(pair) {
  pair.source.find("Tunnel", "east").spec.tcpPorts = [6191];
  const { spec } = pair.source.find("Service", "east");
  spec.ports = spec.ports.filter(({ port }) => port !== 6143);
  return pair;
}

test("the URL's path picks the client among those behind one router, with or without Tunnels", () => {
  const pair = uplinkPair();
  crash(pair.target, "database-client");
  for (const source of [pair.source, uplinkPair().source.remove("Tunnel")]) {
    const report = reportOf({ ...pair, source });
    expect(verdictOf(report)).toEqual(["untested"]);
    expect(report.links[0].lanes.traffic.hops.map(({ title }) => title)).toEqual([
      "to-east",
      "east",
      "client-router",
      "gateway-client",
      "linkerd-gateway",
    ]);
  }
});

test.each([true, false])("a port missing from tcpPorts is added to the Tunnel (Tunnels read: %s)", (isRead) => {
  const pair = editLink(withoutDataPort(uplinkPair()), OWN_SERVICE);
  if (!isRead) pair.source.remove("Tunnel");
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual([
    "failing",
    CLUSTER_IP,
    "error tunnel-port-missing traffic:endpoints>tunnel-service",
  ]);
  expect(fixOf(report, "tunnel-port-missing")).toBe(
    `kubectl --context west -n tunnels patch tunnels.uplink.inlets.dev/east --type=merge -p '{"spec":{"tcpPorts":[6191,6143]}}'`,
  );
});

test("past a Service of the user's own, such a port is only suspected", () => {
  expect(verdict(withoutDataPort(uplinkPair()))).toEqual([
    "untested",
    "warning tunnel-port-missing traffic:tunnel-service>tunnel-server",
  ]);
});

test("a Link with the gateway's own port is given the Tunnel's", () => {
  for (const address of [OWN_SERVICE, {}]) {
    const report = reportOf(editLink(uplinkPair(), { ...address, gatewayPort: "4143" }));
    expect(report.findings.filter(({ code }) => code === "tunnel-port-missing")).toHaveLength(1);
    expect(fixOf(report, "tunnel-port-missing")).toContain('{"gatewayPort":"6143"}');
  }
});

test("an HTTP upstream is moved to a TCP port, without touching what uplink owns", () => {
  const pair = editLink(uplinkPair(), { ...OWN_SERVICE, gatewayPort: "8000" });
  replaceInArgs(pair.target, "gateway-client", "6143=", "http://");
  const { steps } = reportOf(pair).findings.find(({ code }) => code === "tunnel-port-as-http").fixes[0];
  expect(steps.map(({ change }) => `${change.object.kind} ${change.object.name}`)).toEqual([
    "Tunnel east",
    "Deployment gateway-client",
    "Link east",
  ]);
  expect(steps[1].command).toContain(`--upstream=6143=${GATEWAY_HOST}:4143`);
});

test.each([
  ["client-router", "tunnel-server>ingress"],
  ["east", "tunnel-service>tunnel-server"],
])("%s with no ready pod takes the tunnel down", (name, edge) => {
  const pair = uplinkPair();
  crash(pair.source, name);
  expect(verdict(pair)).toContain(`error tunnel-disconnected traffic:${edge}`);
});

test("a client that names no Tunnel is corrected, and one that names another is not ours", () => {
  const pair = uplinkPair();
  replaceInArgs(pair.target, "gateway-client", "/east", "/eats");
  expect(fixOf(reportOf(pair), "tunnel-disconnected")).toContain(
    '"value":"--url=wss://uplink.example.com/tunnels/east"',
  );
  replaceInArgs(pair.target, "gateway-client", "/eats", "/database");
  expect(verdict(pair)).toEqual(["unknown"]);
});

test("a meshed server on the sidecar's ports is unmeshed through its Tunnel", () => {
  const pair = editLink(uplinkPair(), { gatewayPort: "4143" });
  pair.source.find("Tunnel", "east").spec.tcpPorts.push(4143);
  replaceInArgs(pair.target, "gateway-client", "6143=", "");
  annotatePods(pair.source, "east", { "linkerd.io/inject": "enabled" });
  expect(fixOf(reportOf(pair), "tunnel-port-closed")).toMatch(/tunnels\.uplink\.inlets\.dev\/east .*podAnnotations/);
});
