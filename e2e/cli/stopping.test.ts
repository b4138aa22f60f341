import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";

test("SIGTERM stops a dashboard that is still starting, with exit code 0", async () => {
  // A token that nobody is asked for is warned of before anything is read or loaded.
  const child = spawn(process.execPath, ["bin/mirrorpath.js", "serve", "--demo", "--port", "0"], {
    env: { MIRRORPATH_TOKEN: "not asked for" },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  await once(child.stderr, "data");
  child.kill("SIGTERM");
  expect(await exited).toEqual([0, null]);
});
