import { spawnSync } from "node:child_process";
import { transformSync } from "esbuild";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const { code } = transformSync(readFileSync("server/v8-tuning.ts", "utf8"), { loader: "ts" });

/** In a process of its own, with each flag printed as it is set. */
function tuned(...nodeFlags) {
  const script = code.replace(
    /import .* from "node:v8";/,
    `import v8 from "node:v8";
    const setFlagsFromString = (flag) => (console.log(flag), v8.setFlagsFromString(flag));`,
  );
  const input = `${script}; keepHeapSmall(); optimiseOnlyHotCode();`;
  return spawnSync(process.execPath, [...nodeFlags, "--input-type=module"], { input, encoding: "utf8" });
}

test("this V8 knows every flag that is set", () => {
  expect(tuned()).toMatchObject({
    status: 0,
    stderr: "",
    stdout: expect.stringContaining("--heap-growing-percent=25"),
  });
});

test("only Node.js 20 is told to compact its heap", () => {
  expect(tuned().stdout.includes("--optimize-for-size\n")).toBe(process.version.startsWith("v20."));
});

test.each([
  ["--heap_growing_percent=50", "heap-growing-percent"],
  ["--no-optimize-for-size", "optimize-for-size"],
])("%s from the user stands", (given, flag) => {
  expect(tuned(given)).toMatchObject({ status: 0, stdout: expect.not.stringContaining(flag) });
});
