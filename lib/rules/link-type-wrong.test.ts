import { expect, test } from "vitest";
import { editLink, reportOf, snapshotOfPair, verdict } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";
import { snapshotSchema } from "../ingest/parse-snapshot";
import { checkedReport } from "@/e2e/scenarios/evidence";

const probing = (more) => ({ probeSpec: { path: "/ready", port: "4191", ...more } });

function manifestsWith(spec) {
  const { source } = editLink(loadBalancerPair(), spec);
  source.objects = source.objects.filter(({ kind }) => kind === "Link" || kind === "Secret");
  return { source };
}

test.each([
  [{ gatewayPort: 4143 }, ["spec.gatewayPort"]],
  [probing({ port: 4191, failureThreshold: 3 }), ["spec.probeSpec.port", "spec.probeSpec.failureThreshold"]],
])("%j would be refused", (spec, fields) => {
  const manifests = manifestsWith(spec);
  expect(verdict(manifests)).toEqual(["error link-type-wrong traffic:client>mirror"]);
  expect(reportOf(manifests).findings[0].evidence.map(({ field }) => field)).toEqual(fields);
});

test("a saved snapshot still tells", () => {
  const saved = JSON.stringify(snapshotOfPair(manifestsWith({ gatewayPort: 4143 })));
  expect(checkedReport(snapshotSchema.parse(JSON.parse(saved))).findings).toMatchObject([{ code: "link-type-wrong" }]);
});

test("strings, a null, and a Link in a running cluster are fine", () => {
  expect(verdict(manifestsWith(probing({ timeout: null })))).toEqual([]);
  expect(verdict(editLink(loadBalancerPair(), { gatewayPort: 4143 }))).toEqual(["untested"]);
});
