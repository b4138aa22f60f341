// Next.js bundles route handlers apart from the program that starts it, so the one engine is handed over as a global.
import type { Engine } from "../engine";

const holder = globalThis as { mirrorpathEngine?: Engine };

export function shareEngine(engine: Engine): void {
  holder.mirrorpathEngine = engine;
}

export function sharedEngine(): Engine {
  if (!holder.mirrorpathEngine) throw new Error("The dashboard was started without its engine. Run mirrorpath serve.");
  return holder.mirrorpathEngine;
}
