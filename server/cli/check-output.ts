// Checks in the three forms that Linkerd asks of an extension.
import { printable } from "@/lib/text";
import type { Check } from "./checks";
import { jsonText, styled } from "./output";

export const EXTENSION_NAME = "linkerd-mirrorpath";
export const CHECK_FORMATS = ["table", "short", "json"] as const;

const MARKS = { success: ["green", "√"], warning: ["yellow", "‼"], error: ["red", "×"] } as const;

export function haveSucceeded(checks: Check[]): boolean {
  return checks.every(({ result }) => result !== "error");
}

/** `linkerd check` prints what it decodes as it is, so JSON's own escapes would not protect a terminal. */
function harmless(check: Check): Check {
  const description = printable(check.description);
  return check.result === "success"
    ? { ...check, description }
    : { ...check, description, error: printable(check.error) };
}

export function checkOutput(given: Check[], format: (typeof CHECK_FORMATS)[number], isColoured: boolean): string {
  const checks = given.map(harmless);
  const success = haveSucceeded(checks);
  if (format === "json") return jsonText({ success, categories: [{ categoryName: EXTENSION_NAME, checks }] });

  const mark = (result: Check["result"]): string => styled(MARKS[result][0], MARKS[result][1], isColoured);
  const lines = checks
    .filter(({ result }) => format === "table" || result !== "success")
    .flatMap((check) => [
      `${mark(check.result)} ${check.description}`,
      ...(check.result === "success"
        ? []
        : [`    ${check.error}`, ...(check.hint ? [`    see ${check.hint} for hints`] : [])]),
    ]);
  const table = lines.length > 0 ? [EXTENSION_NAME, "-".repeat(EXTENSION_NAME.length), ...lines, ""] : [];
  return [...table, `Status check results are ${mark(success ? "success" : "error")}`, ""].join("\n");
}
