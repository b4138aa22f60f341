// npm run dev [-- FLAGS]: serves the demo, or what the flags of `serve` name, from the sources. Next.js reloads
// app/ and components/ in the open page. A change to lib/ or server/ rebuilds and restarts the server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { context } from "esbuild";

const PROGRAM = "node_modules/.cache/dev.mjs";
const given = process.argv.slice(2);
const namesClusters = given.some((flag) => /^--(from|context|kubeconfig)\b/.test(flag));
const flags = namesClusters ? given : ["--demo", ...given];

let stopServer = async () => {};

async function restart({ errors }) {
  // esbuild has printed them, and the last good build keeps running.
  if (errors.length > 0) return;
  await stopServer();
  const server = spawn(process.execPath, ["--enable-source-maps", PROGRAM, "serve", ...flags], { stdio: "inherit" });
  const exited = once(server, "exit");
  stopServer = () => (server.kill(), exited);
}

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stopServer().then(() => process.exit()));

const build = await context({
  stdin: {
    contents: `import { main } from "./server/cli/main";
      process.exit(await main(process.argv.slice(2), process.cwd(), "mirrorpath"));`,
    resolveDir: ".",
  },
  outfile: PROGRAM,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  alias: { "@": "." },
  sourcemap: true,
  define: { "import.meta.isDevBuild": "true" },
  plugins: [{ name: "restart", setup: ({ onEnd }) => onEnd(restart) }],
  logLevel: "info",
});
await build.watch();
