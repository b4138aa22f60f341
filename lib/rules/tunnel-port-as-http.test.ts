import { expect, test } from "vitest";
import { editDeployment, fixOf, replaceInArgs, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { GATEWAY_HOST, inletsPair, inletsProPair, inletsReport, TUNNEL_TOKEN } from "@/e2e/scenarios/pairs";

test("the probe port in HTTP mode takes the probe lane down, and the fix prints no token", () => {
  const report = reportOf(inletsReport({ externalName: false }));
  expect(verdictOf(report)).toContain("warning tunnel-port-as-http probe:tunnel-service>tunnel-server");
  expect(report.links[0].lanes.probe.status).toBe("failing");
  const fix = fixOf(report, "tunnel-port-as-http");
  expect(fix).toContain('"value":"--port=8000"');
  expect(fix).toContain(`--upstream=tcp:6191=${GATEWAY_HOST}:4191,tcp:6143=`);
  expect(fix).not.toContain(TUNNEL_TOKEN);
});

test("a plain GET that passes does not clear it", () => {
  expect(reportOf(inletsReport({ externalName: false }), {}).links[0].lanes.probe.status).toBe("failing");
});

test("behind an ExternalName it is reported, but does not bite yet", () => {
  const report = reportOf(inletsReport());
  expect(verdictOf(report)).toContain("warning tunnel-port-as-http probe:tunnel-service>tunnel-server");
  expect(report.links[0].lanes.probe.status).toBe("untested");
});

test("the original open-source line cannot carry the data port at all", () => {
  const pair = inletsProPair();
  editDeployment(pair.target, "gateway-tunnel", (_, container) => {
    container.image = "ghcr.io/inlets/inlets:3.0.1";
    container.command = ["inlets", "client", "--url", "wss://198.51.100.7", "-u", `http://${GATEWAY_HOST}:4143`];
  });
  const report = reportOf(pair);
  expect(verdictOf(report)).toContain("error tunnel-port-as-http traffic:endpoints>tunnel-server");
  expect(report.findings[0].fixes[0].title).toBe("Use a tunnel that carries raw TCP");
});

test("an HTTP upstream for something else is fine, and so is inlets Pro's TCP mode", () => {
  const pair = inletsPair();
  replaceInArgs(pair.target, "linkerd-tunnel-client", "--upstream=", "--upstream=http://podinfo.test:9898,");
  expect(verdict(pair)).toEqual(["untested"]);
  expect(verdict(inletsProPair())).toEqual(["untested"]);
});

test("an HTTP listener that serves something else too stays where it is", () => {
  const pair = inletsReport({ externalName: false });
  replaceInArgs(
    pair.target,
    "linkerd-tunnel-client",
    "--upstream=",
    "--upstream=blog.example.com=http://podinfo.test:9898,",
  );
  const fix = fixOf(reportOf(pair), "tunnel-port-as-http");
  expect(fix).not.toContain("--port=");
  expect(fix).toContain(`tcp:6192=${GATEWAY_HOST}:4191`);
});
