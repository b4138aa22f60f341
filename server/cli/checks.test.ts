import { expect, test } from "vitest";
import { editLink, reportOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { checksOf } from "./checks";

test("many findings are cut short, and an error among the rest still fails", () => {
  const report = reportOf(editLink(nodePortPair(), { gatewayPort: "30999" }));
  report.findings = Array.from({ length: 50 }, (_, index) => ({
    ...report.findings[0],
    id: String(index),
    acknowledged: index < 49,
  }));
  const problems = checksOf(report, report, undefined, "mirrorpath diagnose", false).filter(
    ({ result }) => result !== "success",
  );
  expect(problems).toHaveLength(21);
  expect(problems.at(-1)).toMatchObject({ description: "30 more findings", result: "error" });
});
