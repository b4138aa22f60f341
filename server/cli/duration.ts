import { InvalidArgumentError } from "commander";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/g;
const LONGEST_MS = 24 * 3_600_000;

/** Milliseconds, from a duration as kubectl and linkerd write it. A bare number is seconds, as for --timeout. */
export function parseDuration(text: string): number {
  const written = /^\d+$/.test(text) ? `${text}s` : text;
  const parts = [...written.matchAll(PART)];
  const total = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  if (parts.length === 0 || written.replace(PART, "") !== "" || total > LONGEST_MS)
    throw new InvalidArgumentError("Give a duration of at most 24h, such as 90s, 5m or 1m30s.");
  return total;
}
