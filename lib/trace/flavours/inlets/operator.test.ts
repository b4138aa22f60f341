import { expect, test } from "vitest";
import {
  annotatePods,
  editLink,
  editService,
  fixOf,
  replaceInArgs,
  reportOf,
  scale,
  verdict,
  verdictOf,
} from "@/e2e/scenarios/edits";
import { operatorPair, PUBLIC_IP } from "@/e2e/scenarios/relays";

const [TUNNEL, CLIENT] = ["linkerd-gateway-tunnel", "linkerd-gateway-tunnel-client"];
const NEW_IP = "198.51.100.8";

function withNewVm(published) {
  const pair = operatorPair();
  pair.target.find("Tunnel", TUNNEL).status.hostIP = NEW_IP;
  pair.target.find("Service", "linkerd-gateway").status.loadBalancer.ingress = published.map((ip) => ({ ip }));
  editService(pair.target, "linkerd-gateway", { externalIPs: published });
  return pair;
}

test("the server is the Tunnel's VM, and the client is known without the Tunnel too", () => {
  const pair = operatorPair();
  expect(reportOf(pair).links[0].lanes.traffic.hops[0]).toMatchObject({
    object: { kind: "Tunnel", name: TUNNEL },
    in: { address: PUBLIC_IP },
  });
  pair.target.remove("Tunnel");
  expect(reportOf(pair).links[0].lanes.traffic.hops[1]).toMatchObject({ note: "inlets operator", resolved: true });
});

test("a VM that is not active", () => {
  const pair = operatorPair();
  pair.target.find("Tunnel", TUNNEL).status = { hostStatus: "provisioning" };
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual(["failing", "error tunnel-disconnected traffic:endpoints>tunnel-server"]);
  expect(fixOf(report, "tunnel-disconnected")).toContain(`describe tunnels.operator.inlets.dev/${TUNNEL}`);
});

test("a VM that is still being made is the likely cause for an address that nothing explains", () => {
  const pair = withNewVm([]);
  pair.target.remove("Deployment", CLIENT).settle().find("Tunnel", TUNNEL).status = { hostStatus: "provisioning" };
  expect(verdict(pair)).toEqual(["unknown", "warning tunnel-disconnected traffic:endpoints>tunnel-server"]);
});

test.each([[[NEW_IP]], [[PUBLIC_IP, NEW_IP]]])("a Link that dials a former VM, with %j published", (published) => {
  const pair = withNewVm(published);
  replaceInArgs(pair.target, CLIENT, PUBLIC_IP, NEW_IP);
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual(["unknown", "warning link-address-differs traffic:endpoints>external"]);
  expect(fixOf(report, "link-address-differs")).toContain(`{"gatewayAddress":"${NEW_IP}"}`);
  expect(verdict(editLink(pair, { gatewayAddress: NEW_IP }))).toEqual(["untested"]);
});

test("a client that still dials a former VM", () => {
  const report = reportOf(editLink(withNewVm([NEW_IP]), { gatewayAddress: NEW_IP }));
  expect(verdictOf(report)).toEqual(["failing", "error tunnel-disconnected traffic:tunnel-server>tunnel-client"]);
  expect(fixOf(report, "tunnel-disconnected")).toContain(`wss://${NEW_IP}`);
});

test("a gateway that another balancer serves as well does not depend on the VM", () => {
  const pair = editLink(operatorPair(), { gatewayAddress: "203.0.113.10" });
  pair.target.find("Service", "linkerd-gateway").status.loadBalancer.ingress.push({ ip: "203.0.113.10" });
  pair.target.find("Tunnel", TUNNEL).status = { hostStatus: "provisioning" };
  expect(verdict(pair)).toEqual(["untested"]);
});

function meshedByNamespace(target) {
  target.find("Namespace", "linkerd-multicluster").metadata.annotations = { "linkerd.io/inject": "enabled" };
  annotatePods(target, CLIENT, { "linkerd.io/inject": "enabled" });
}

test.each([
  ["tunnel-port-missing", (target) => replaceInArgs(target, CLIENT, "4143,4191", "4191"), []],
  ["tunnel-upstream-wrong", (target) => replaceInArgs(target, CLIENT, "=linkerd-gateway", "=podinfo.test"), []],
  ["tunnel-disconnected", (target) => scale(target, CLIENT, 0), []],
  ["tunnel-client-intercepted", meshedByNamespace, ["Namespace", "Pod"]],
])("the fix for %s leaves the operator's Deployment alone", (code, edit, changed) => {
  const pair = operatorPair();
  edit(pair.target);
  const { findings } = reportOf(pair);
  expect(findings).toMatchObject([{ code, severity: "error" }]);
  expect(findings[0].fixes.flatMap(({ steps }) => steps.flatMap(({ change }) => change?.object.kind ?? []))).toEqual(
    changed,
  );
});
