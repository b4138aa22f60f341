// Builds the command line into dist/ and, unless given --cli, the dashboard into .next/.
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { run } from "./run.js";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["server/cli/main.ts"],
  outdir: "dist",
  bundle: true,
  // Splitting keeps Next.js and the Kubernetes client out of the commands that do not need them.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  logLevel: "warning",
});

if (!process.argv.includes("--cli")) {
  run(process.execPath, ["node_modules/next/dist/bin/next", "build"], { NEXT_TELEMETRY_DISABLED: "1" });
}
