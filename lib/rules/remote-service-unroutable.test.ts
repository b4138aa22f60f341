import { expect, test } from "vitest";
import { editDeployment, editService, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const FAILS = ["failing", "error remote-service-unroutable traffic:service>pods"];

function targeting(targetPorts, pair = loadBalancerPair()) {
  editDeployment(pair.target, "podinfo", (_, container) => (container.ports = [{ name: "web", containerPort: 8080 }]));
  editService(pair.target, "podinfo", {
    ports: targetPorts.map((targetPort, index) => ({ name: `p${index}`, port: 9898 + index, targetPort })),
  });
  return pair;
}

test.each([loadBalancerPair, flatPair])(
  "a named port that no pod declares is the one cause of an empty mirror: %#",
  (build) => {
    const pair = targeting(["http"], build());
    pair.target.find("Endpoints", "podinfo").subsets = [];
    expect(verdict(pair)).toEqual(FAILS);
    expect(fixOf(reportOf(pair), "remote-service-unroutable")).toContain(
      '"path":"/spec/ports/0/targetPort","value":8080',
    );
  },
);

test("one such port among others degrades it", () => {
  expect(verdict(targeting(["web", "grpc"]))).toEqual([
    "degraded",
    "warning remote-service-unroutable traffic:service>pods",
  ]);
});

test("an ExternalName fails, and the fix names the Service behind it", () => {
  const pair = loadBalancerPair();
  pair.target.withApp("test", "real", [{ port: 9898 }]);
  editService(pair.target, "podinfo", {
    type: "ExternalName",
    externalName: "real.test.svc.cluster.local",
    selector: undefined,
    clusterIP: undefined,
  });
  expect(verdict(pair)).toEqual(FAILS);
  expect(reportOf(pair).findings[0].fixes[0].steps[0].text).toContain("Export test/real");
});

test("a declared name, an undeclared number, and pods that were not read are fine", () => {
  expect(verdict(targeting(["web", 7000]))).toEqual(["untested"]);
  const pair = targeting(["http"]);
  pair.target.remove("Pod");
  expect(verdict(pair)).toEqual(["untested"]);
});
