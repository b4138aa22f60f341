import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Runs the command line. `calledAs` is what the user typed, which help and hints repeat. */
export async function launch(calledAs) {
  const built = new URL("../dist/main.js", import.meta.url);
  if (!existsSync(built)) {
    console.error("mirrorpath: It is not built. Run npm ci && npm run build.");
    process.exit(2);
  }
  const { main } = await import(built.href);
  // A DNS look-up or a proxy connection that hangs cannot be cancelled, and would keep the process alive.
  process.exit(await main(process.argv.slice(2), fileURLToPath(new URL("..", import.meta.url)), calledAs));
}
