// Settings of V8 that a fleet needs.
import { setFlagsFromString } from "node:v8";

const V8_OF_NODE_20 = /^11\.3\./;

/** By V8's version, since it complains of a flag that it does not know. From Node.js 24 on, none is needed. */
const OPTIMISER_PATIENCE: [version: RegExp, flag: string, value: number][] = [
  [V8_OF_NODE_20, "interrupt-budget", 1_000_000],
  [/^12\./, "invocation-count-for-turbofan", 30_000],
];

/** A flag that the user gave to Node.js stands. */
function setUnlessGiven(flag: string, value?: number): void {
  const isGiven = (given: string): boolean => given.replaceAll("_", "-").replace("--no-", "--").startsWith(`--${flag}`);
  if (!process.execArgv.some(isGiven)) setFlagsFromString(value === undefined ? `--${flag}` : `--${flag}=${value}`);
}

/**
 * With memory to spare V8 lets its heap grow to four times what is alive before it collects, and a fleet's lists and
 * reports fill that in seconds.
 */
export function keepHeapSmall(): void {
  setUnlessGiven("heap-growing-percent", 25);
  // From Node.js 22 on, the two flags below save little memory and make a busy server several times slower.
  if (!V8_OF_NODE_20.test(process.versions.v8)) return;
  // Compacts the heap. Lasting objects share pages with each diagnosis's garbage, which leaves those pages half empty.
  setUnlessGiven("optimize-for-size");
  // Each compaction shrinks the young generation, so let it grow back in one step.
  setUnlessGiven("semi-space-growth-factor", 16);
}

/**
 * Hundreds of small functions run once for each mirror. V8 would compile each just as its loop ends, and again after
 * every full collection, which costs more than it saves.
 */
export function optimiseOnlyHotCode(): void {
  for (const [version, flag, value] of OPTIMISER_PATIENCE)
    if (version.test(process.versions.v8)) setUnlessGiven(flag, value);
}
