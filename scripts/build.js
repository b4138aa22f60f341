// Builds the command line into dist/ and, unless given --cli, the dashboard into .next/.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { run } from "./run.js";

/** Needed by only some commands, and too large or too dynamic to bundle. Bundling the rest saves each start a quarter of a second. */
const UNBUNDLED = ["next", "prom-client", "ajv", "libsql", "pg"];

/** The client library does not declare that its modules have no side effects, so its 500 kB of typed clients would stay. */
const dropUnusedClients = {
  name: "drop-unused-clients",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir }) =>
      /client-node.dist/.test(resolveDir) ? { path: join(resolveDir, path), sideEffects: false } : undefined,
    ),
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["server/cli/main.ts"],
  outdir: "dist",
  bundle: true,
  // With splitting, a command loads only the code and libraries that it needs.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: UNBUNDLED,
  plugins: [dropUnusedClients],
  // node-fetch prefers Node's own URL. Its fallback is large, and loading it prints a deprecation warning.
  alias: { "whatwg-url": "node:url" },
  mainFields: ["module", "main"],
  // A bundled CommonJS library requires Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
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

// Next.js serves only what its own version built, which is why package.json pins it.
if (!process.argv.includes("--cli")) {
  run(process.execPath, ["node_modules/next/dist/bin/next", "build"], { NEXT_TELEMETRY_DISABLED: "1" });
  // Next.js notes where it built, though it serves from wherever it is put. A package should not tell.
  const here = JSON.stringify(process.cwd());
  for (const file of [".next/required-server-files.json", ".next/required-server-files.js"])
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(here, '"."'));
}
