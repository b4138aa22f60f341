import { expect, test } from "vitest";
import {
  annotatePods,
  editDeployment,
  editLink,
  editService,
  fixOf,
  reportOf,
  verdict,
  verdictOf,
} from "@/e2e/scenarios/edits";
import { GATEWAY_HOST, inletsPair } from "@/e2e/scenarios/pairs";

const FAILING = ["failing", "error tunnel-port-closed traffic:tunnel-service>tunnel-server"];

/** inlets Pro at both ends, with the server in the calling cluster. */
function proInCluster(inject, ...serverFlags) {
  const pair = inletsPair();
  const image = "ghcr.io/inlets/inlets-pro:0.9.40";
  editDeployment(pair.source, "linkerd-tunnel", (_, container) =>
    Object.assign(container, { image, args: ["tcp", "server", ...serverFlags] }),
  );
  annotatePods(pair.source, "linkerd-tunnel", { "linkerd.io/inject": inject });
  const args = ["tcp", "client", "--url=wss://tunnel.example.com", `--upstream=${GATEWAY_HOST}`, "--ports=4143,4191"];
  editDeployment(pair.target, "linkerd-tunnel-client", (_, container) => Object.assign(container, { image, args }));
  editService(pair.source, "probe-gateway-home", { ports: [{ port: 4191 }] });
  return editLink(pair, { gatewayPort: "4143", probeSpec: { path: "/ready", port: "4191" } });
}

test("a meshed server cannot listen on its sidecar's ports", () => {
  const report = reportOf(proInCluster("enabled"));
  expect(verdictOf(report)).toEqual(FAILING);
  expect(fixOf(report, "tunnel-port-closed")).toContain('"linkerd.io/inject":"disabled"');
});

test("data ports on loopback", () => {
  expect(verdict(proInCluster("disabled", "--data-addr=127.0.0.1:"))).toEqual(FAILING);
});

test("a server that carries only HTTP, under a client that wants TCP", () => {
  const pair = inletsPair();
  editDeployment(pair.source, "linkerd-tunnel", (_, container) => (container.image = "inlets/inlets:2.7.4"));
  expect(verdict(pair)).toEqual(FAILING);
});

test("an unmeshed Pro server is fine, and so is a meshed one on other ports", () => {
  expect(verdict(proInCluster("disabled"))).toEqual(["untested"]);
  expect(verdict(inletsPair())).toEqual(["untested"]);
});
