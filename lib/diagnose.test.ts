import { expect, test } from "vitest";
import fc from "fast-check";
import { ALL_KINDS } from "./model/kinds";
import { reportSchema } from "./report/schema";
import { RULES } from "./rules";
import { diagnose } from "./diagnose";
import { probedSnapshot, readWhole, reportOf, SAMPLE_TIME, snapshotOfPair, verdictOf } from "./scenarios/edits";
import {
  inletsPair,
  inletsProPair,
  inletsReport,
  loadBalancerPair,
  nodePortPair,
  nodePortReport,
} from "./scenarios/pairs";

const HEALTHY = [loadBalancerPair, nodePortPair, inletsPair, inletsProPair];
const anyPair = fc.constantFrom(...HEALTHY, inletsReport, nodePortReport);
const SEEDED = { seed: 10593, numRuns: 150 };

test("the inlets report has its faults stacked in path order, and shows no secret", () => {
  const report = reportOf(inletsReport());
  expect(verdictOf(report)).toEqual([
    "failing",
    "warning address-is-cluster-ip traffic:endpoints>tunnel-service",
    "error tunnel-client-intercepted traffic:tunnel-client>gateway",
    "warning probe-service-replaced probe:client>mirror",
    "warning tunnel-port-as-http probe:tunnel-service>tunnel-server",
  ]);
  expect(report.mirrors[0].findings).toEqual(report.findings.map(({ id }) => id));
  expect(JSON.stringify([report, snapshotOfPair(inletsReport())])).not.toMatch(/sample-(tunnel|link)-token/);
});

test("the order of objects changes nothing", () => {
  fc.assert(
    fc.property(anyPair, fc.gen(), (build, generate) => {
      const pair = build();
      const before = reportOf(pair);
      for (const cluster of [pair.source, pair.target]) {
        cluster.objects = generate(fc.shuffledSubarray, cluster.objects, { minLength: cluster.objects.length });
      }
      expect(reportOf(pair)).toEqual(before);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

test("kinds that were not read raise nothing in a healthy pair", () => {
  fc.assert(
    fc.property(
      fc.constantFrom(...HEALTHY),
      fc.subarray(ALL_KINDS),
      fc.subarray(ALL_KINDS),
      (build, fromSource, fromTarget) => {
        const pair = build();
        for (const kind of fromSource) pair.source.remove(kind);
        for (const kind of fromTarget) pair.target.remove(kind);
        expect(reportOf(pair).findings).toEqual([]);
      },
    ),
    SEEDED,
  );
});

function fieldsOf(value) {
  return value && typeof value === "object"
    ? Object.keys(value).flatMap((key) => [[value, key], ...fieldsOf(value[key])])
    : [];
}

test("no removed or mistyped field makes a rule throw, or the report leave its schema", () => {
  const oddValue = fc.constantFrom(undefined, null, "", "constructor", "a'$(b)\n", 0, -1.5, true, [], [null], {});
  fc.assert(
    fc.property(
      anyPair,
      fc.array(fc.tuple(fc.noBias(fc.nat()), oddValue), { minLength: 5, maxLength: 40 }),
      (build, edits) => {
        const pair = build();
        const fields = [...pair.source.objects, ...pair.target.objects].flatMap(fieldsOf);
        for (const [index, value] of edits) {
          const [holder, key] = fields[index % fields.length];
          holder[key] = structuredClone(value);
        }
        const report = reportSchema.parse(reportOf(pair, {}));
        expect(report.notEvaluated.filter(({ reason }) => reason.includes("bug"))).toEqual([]);
      },
    ),
    SEEDED,
  );
});

test("a rule that throws is not evaluated, and the others still run", () => {
  const broken = { scope: "link", code: "broken", reads: { source: [] }, check: () => JSON.parse("{") };
  const report = diagnose(readWhole(nodePortReport()), { rules: [broken, ...RULES] });
  expect(report.notEvaluated).toMatchObject([{ codes: ["broken"] }]);
  expect(report.mirrors[0].status).toBe("failing");
});

test("stale data is never working", () => {
  const snapshot = probedSnapshot(nodePortPair());
  snapshot.clusters[1].reads.Pod = { state: "stale", message: "Gone.", since: SAMPLE_TIME };
  const report = diagnose(snapshot);
  expect(verdictOf(report)).toEqual(["unknown"]);
  expect(report.headline).toMatchObject({
    status: "unknown",
    text: expect.stringContaining("no current data from east"),
  });
});

test("Services that were not read are not said to be absent", () => {
  const { source } = nodePortPair();
  expect(reportOf({ source: source.remove("Service") }).headline.text).toBe("No Services in the dump of west.");
});

test("a target is readable without its Links", () => {
  const snapshot = probedSnapshot(nodePortPair());
  snapshot.clusters[1].reads.Link = { state: "forbidden" };
  expect(diagnose(snapshot).headline.status).toBe("working");
});
