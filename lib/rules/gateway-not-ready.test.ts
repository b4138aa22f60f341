import { expect, test } from "vitest";
import { crash, reportOf, scale, verdict } from "@/e2e/scenarios/edits";
import { service } from "@/e2e/scenarios/manifest";
import { nodePortPair } from "@/e2e/scenarios/pairs";

test("a gateway that is down under many mirrors is one finding that they all point to", () => {
  const pair = nodePortPair();
  const mirror = pair.source.find("Service", "podinfo-east");
  const exported = pair.target.find("Service", "podinfo");
  for (let index = 0; index < 200; index++) {
    pair.source.add(service("test", `app${index}-east`, { ports: [{ port: 80 }] }, { labels: mirror.metadata.labels }));
    pair.target.add(service("test", `app${index}`, exported.spec, { labels: exported.metadata.labels }));
  }
  pair.source.settle();
  crash(pair.target, "linkerd-gateway");
  const report = reportOf(pair, { 31500: "refused", 31501: "refused" });
  expect(report.findings).toMatchObject([
    { code: "gateway-not-ready", severity: "error", from: "nodeport", to: "gateway" },
  ]);
  expect(report.headline.text).toBe("201 of 201 mirrors failing. The gateway of east has no ready pod.");
});

test("a rollout with one ready pod is fine", () => {
  const pair = nodePortPair();
  scale(pair.target, "linkerd-gateway", 2);
  crash(pair.target, "linkerd-gateway");
  expect(verdict(pair)).toEqual(["untested"]);
});
