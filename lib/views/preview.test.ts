import { expect, test } from "vitest";
import { editLink, snapshotOfPair } from "@/e2e/scenarios/edits";
import { inletsReport, nodePortPair, TUNNEL_TOKEN, type Pair } from "@/e2e/scenarios/pairs";
import { idOf } from "../model/mirror-id";
import { diagnose } from "../verdict/diagnose";
import { previewView, type Preview } from "./preview";
import type { Moment, Query } from "./view";

function asked(pair: Pair, code: string): { moment: Moment; query: Query } {
  const snapshot = snapshotOfPair(pair);
  const report = diagnose(snapshot);
  const finding = report.findings.find((one) => one.code === code).id;
  return { moment: { snapshot, report, isLive: false }, query: { ...idOf(report.mirrors[0]), finding, fix: "0" } };
}

const wrongPort = asked(editLink(nodePortPair(), { gatewayPort: "30999" }), "link-port-wrong");

test("it gives the outcome, and the fix's own lines apart from the controllers'", () => {
  const { sentence, predicted, byFix, byControllers } = previewView(wrongPort.moment, wrongPort.query) as Preview;
  expect(sentence).toBe("This would fix the fault. 1 mirror would stop failing.");
  expect(predicted).toMatchObject({ fixed: [{ code: "link-port-wrong" }], remaining: [], brought: [] });
  const removed = ({ shown }: Preview["byFix"]): string[] =>
    shown.flatMap(({ lines }) => lines.filter(({ mark }) => mark === "removed").map(({ text }) => text.trim()));
  expect(removed(byFix)).toEqual([expect.stringMatching(/^gatewayPort: .30999.$/)]);
  expect(removed(byControllers)).toEqual(["port: 30999", "port: 30999"]);
});

test("of stacked faults it says which are left, and shows no token", () => {
  const { moment, query } = asked(inletsReport(), "tunnel-port-as-http");
  const preview = previewView(moment, query) as Preview;
  expect(preview.sentence).toBe("This would fix the fault. `podinfo-home` would still fail.");
  expect(preview.predicted.remaining.map(({ code }) => code)).toContain("tunnel-client-intercepted");
  expect(JSON.stringify(preview)).not.toContain(TUNNEL_TOKEN);
});

test("with no mirror in view it has the outcome and no path", () => {
  const { predicted } = previewView(wrongPort.moment, { finding: wrongPort.query.finding }) as Preview;
  expect(predicted).toMatchObject({ stopFailing: 1, report: { mirrors: [] } });
});

test.each<Query>([
  { finding: "x" },
  { finding: undefined },
  { fix: "9" },
  { fix: "-1" },
  { fix: "length" },
  { name: "x" },
])("%o is no longer there", (wrong) =>
  expect(previewView(wrongPort.moment, { ...wrongPort.query, ...wrong }).state).toBe("gone"),
);

test("viewers of a moment share a prediction, and only a few are kept", () => {
  const { moment, query } = wrongPort;
  const [finding] = moment.report.findings;
  const fixes = Array.from({ length: 12 }, () => finding.fixes[0]);
  const crowded = { ...moment, report: { ...moment.report, findings: [{ ...finding, fixes }] } };
  const unknownsOf = (fix: number): object =>
    (previewView(crowded, { ...query, fix: String(fix) }) as Preview).unknowns;
  const first = unknownsOf(0);
  expect(unknownsOf(0)).toBe(first);
  fixes.forEach((_, index) => unknownsOf(index));
  expect(unknownsOf(0)).not.toBe(first);
});
