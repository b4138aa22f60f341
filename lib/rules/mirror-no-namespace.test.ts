import { expect, test } from "vitest";
import { fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

function exporting() {
  const pair = nodePortPair();
  pair.target.withApp("billing", "invoices", [{ port: 80 }], true).settle();
  return pair;
}

test("an export whose namespace is missing leaves the other mirrors alone", () => {
  const report = reportOf(exporting());
  expect(verdictOf(report)).toEqual(["untested", "warning mirror-no-namespace traffic:client>mirror"]);
  expect(report.mirrors[0].findings).toEqual([]);
  expect(fixOf(report, "mirror-no-namespace")).toBe("kubectl --context west create namespace billing");
});

test("Namespaces that were not read raise nothing", () => {
  const pair = exporting();
  pair.source.remove("Namespace");
  expect(verdict(pair)).toEqual(["untested"]);
  expect(reportOf(pair).unmirrored).toEqual([]);
});

test("a dump that names only some Namespaces shows no other to be missing", () => {
  const pair = exporting();
  pair.source.remove("Namespace", "kube-system");
  expect(verdict(pair)).toEqual(["untested"]);
});
