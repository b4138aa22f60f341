import { expect, test } from "vitest";
import {
  editDeployment,
  editLink,
  editService,
  fixOf,
  replaceInArgs,
  reportOf,
  verdict,
  verdictOf,
} from "@/e2e/scenarios/edits";
import { GATEWAY_HOST, inletsPair, inletsProPair } from "@/e2e/scenarios/pairs";

test("a Pro client that leaves out the data port", () => {
  const pair = inletsProPair();
  replaceInArgs(pair.target, "gateway-tunnel", "4143,4191", "4191");
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual(["failing", "error tunnel-port-missing traffic:endpoints>tunnel-server"]);
  expect(fixOf(report, "tunnel-port-missing")).toContain('"value":"--ports=4191,4143"');
});

test("a Link that kept the Service's port when the Service became headless", () => {
  const report = reportOf(editLink(inletsPair(), { gatewayPort: "4143" }));
  expect(verdictOf(report)).toEqual(["failing", "error tunnel-port-missing traffic:tunnel-service>tunnel-server"]);
  expect(fixOf(report, "tunnel-port-missing")).toContain('{"gatewayPort":"6143"}');
});

test("a server Service that lacks the port", () => {
  const pair = inletsPair();
  editService(pair.source, "linkerd-tunnel-data", { clusterIP: "10.43.9.9", ports: [{ name: "admin", port: 6191 }] });
  expect(verdict(pair)).toContain("error tunnel-port-missing traffic:endpoints>tunnel-service");
});

test("repeated flags, variables and ranges are understood", () => {
  const pro = inletsProPair();
  editDeployment(pro.target, "gateway-tunnel", (_, container) => {
    container.command.splice(5, 1, "--port", "4143", "-p", "$(PROBE)");
    container.env = [{ name: "PROBE", value: "4191" }];
  });
  expect(verdict(pro)).toEqual(["untested"]);
  const fork = inletsPair();
  replaceInArgs(fork.target, "linkerd-tunnel-client", /--upstream=.*/, `--upstream=tcp:6143=${GATEWAY_HOST}:4143-4191`);
  expect(verdict(fork)).toEqual(["untested"]);
});

test("ports that come from a Secret are unknown, not missing", () => {
  const pair = inletsProPair();
  replaceInArgs(pair.target, "gateway-tunnel", "4143,4191", "$(PORTS)");
  expect(verdict(pair)).toEqual(["unknown"]);
});

test("a Pro client that carries the API server is never pointed at the gateway", () => {
  const pair = inletsPair();
  const args = ["tcp", "client", "--url=wss://tunnel.example.com", "--upstream=kubernetes.default.svc", "--ports=443"];
  editDeployment(pair.target, "linkerd-tunnel-client", (_, container) =>
    Object.assign(container, { image: "inlets/inlets-pro", args }),
  );
  editLink(pair, { gatewayPort: "4143", probeSpec: { path: "/ready", port: "4191" } });
  const finding = reportOf(pair).findings.find(({ code }) => code === "tunnel-port-missing");
  expect(finding.fixes[0].steps.map(({ change }) => change)).toEqual([null]);
});

test("a tunnel for something else on the Link's address is not the Link's", () => {
  const pair = inletsProPair();
  replaceInArgs(pair.target, "gateway-tunnel", GATEWAY_HOST, "kubernetes.default.svc");
  replaceInArgs(pair.target, "gateway-tunnel", "4143,4191", "443");
  expect(verdict(pair)).toEqual(["unknown"]);
});
