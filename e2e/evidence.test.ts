// The inspector marks each piece of evidence in its object's YAML, or says that the field is not set.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES } from "@/lib/rules";
import { markedYaml } from "@/lib/views/marked-yaml";
import { objectView } from "@/lib/views/object";
import { replay, replays, withoutFarSide, withoutProbes, withoutTraffic } from "./mesh/replay";
import { evidenceFlaws } from "./scenarios/evidence";

const REPLAYS = replays();
const recorded = (name) => REPLAYS.find((one) => one.name === name).snapshot;

test.each(REPLAYS)("$name: all evidence is marked, or is absent and says so", ({ snapshot, truth }) => {
  const callers = new Set([undefined, ...truth.requests.map(({ caller }) => caller)]);
  for (const seen of [snapshot, withoutTraffic(withoutProbes(snapshot)), withoutFarSide(snapshot)])
    for (const caller of callers) expect(evidenceFlaws(seen, replay(seen, caller))).toEqual([]);
});

test.each([
  ["remote-policy", "remote-policy-denies", /^port: /],
  ["remote-default-deny", "remote-policy-denies", /default-inbound-policy: deny$/],
  ["gateway-loop", "gateway-loop", /authority: podinfo-(east|west)\./],
])("%s marks the line at fault", (name, code, line) => {
  const snapshot = recorded(name);
  const report = replay(snapshot);
  const [{ cluster, kind, namespace, name: objectName, field }] = report.findings.find(
    (finding) => finding.code === code,
  ).evidence;
  const { object } = objectView(
    { snapshot, report, isLive: false, isPast: false },
    { cluster, kind, namespace, name: objectName },
  );
  const marked = markedYaml(object, [field]).lines.filter(({ isMarked }) => isMarked);
  expect(marked.map(({ text }) => text.trim())).toEqual([expect.stringMatching(line)]);
});

test.each([
  [{ field: "its policy" }, "is not a path"],
  [{ field: "spec" }, "is a whole section"],
  [{ field: "spec.nothing" }, "no line is marked"],
  [{ name: "nothing" }, "the snapshot lacks the object"],
  [{ observed: "absent" }, "but is set"],
])("evidence with %j is caught", (change, flaw) => {
  const snapshot = recorded("remote-policy");
  const report = replay(snapshot);
  const [finding] = report.findings;
  const findings = [{ ...finding, evidence: [{ ...finding.evidence[0], ...change }] }];
  expect(evidenceFlaws(snapshot, { ...report, findings })).toEqual([expect.stringContaining(flaw)]);
});

// `reportOf` and `checkedReport` make the same check, which covers the faults that no recording has.
test.each(RULES)("the test of $code does not bypass the check", ({ code }) => {
  expect(readFileSync(`lib/rules/${code}.test.ts`, "utf8")).not.toMatch(/\bdiagnose\(/);
});
