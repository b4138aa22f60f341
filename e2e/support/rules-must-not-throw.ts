// The product lists a rule that throws as not evaluated. In a test that would look like a healthy setup, so it throws on.
import { vi } from "vitest";
import { RULES } from "@/lib/rules";
import { RuleRunner } from "@/lib/verdict/run-rules";

const { skipCrashed } = RuleRunner.prototype;

// Test files can share a process, and this runs before each of them.
if (!vi.isMockFunction(skipCrashed)) {
  RuleRunner.prototype.skipCrashed = vi.fn(function (this: RuleRunner, rule, cluster, error) {
    if (RULES.includes(rule)) throw new Error(`The rule ${rule.code} threw.`, { cause: error });
    skipCrashed.call(this, rule, cluster, error);
  });
}
