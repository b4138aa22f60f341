import { expect, test } from "vitest";
import { editDeployment, editService, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { service } from "@/e2e/scenarios/manifest";
import { headlessPair } from "@/e2e/scenarios/modes";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

const misnamed = () => headlessPair({ perPod: false, serviceName: "store-peers" });

test("a StatefulSet that names another Service gives its pods no host name", () => {
  expect(verdict(misnamed())).toEqual(["untested", "untested", "warning headless-no-hostnames traffic:client>mirror"]);
  expect(reportOf(misnamed()).findings[0].evidence.at(-1)).toMatchObject({
    kind: "Pod",
    name: "store-0",
    observed: "store-peers",
    expected: "store",
  });
});

test("where that Service exists, the fix exports it", () => {
  const pair = misnamed();
  pair.target.add(
    service("test", "store-peers", { clusterIP: "None", selector: { app: "store" }, ports: [{ port: 9898 }] }),
  );
  expect(fixOf(reportOf(pair), "headless-no-hostnames")).toContain("patch service/store-peers");
});

test("a Deployment's headless Service is advice at most", () => {
  const pair = loadBalancerPair();
  editService(pair.target, "podinfo", { clusterIP: "None" });
  expect(verdict(pair)).toEqual(["untested"]);
  editDeployment(pair.source, "controller-east", (_, { args }) => args.splice(1, 0, "-enable-headless-services"));
  expect(verdict(pair)).toEqual(["untested", "info headless-no-hostnames traffic:client>mirror"]);
});

test("an ordinary Service for a StatefulSet's pods is fine", () => {
  const pair = misnamed();
  pair.target.find("Service", "store").spec.clusterIP = "10.53.9.9";
  expect(verdict(pair)).toEqual(["untested", "untested"]);
});
