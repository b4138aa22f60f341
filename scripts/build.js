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

// The prober is one file with nothing to install, small enough for a ConfigMap.
await build({
  entryPoints: ["server/prober/main.ts"],
  outfile: "dist/prober.mjs",
  bundle: true,
  minify: true,
  lineLimit: 200,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  logLevel: "warning",
});

if (!process.argv.includes("--cli")) {
  run(process.execPath, ["node_modules/next/dist/bin/next", "build"], { NEXT_TELEMETRY_DISABLED: "1" });
}
