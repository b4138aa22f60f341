// Picks the wanted series out of a proxy's metrics as they arrive. Nine lines in ten are never parsed.
import { FAMILIES, type Family, type Labels } from "@/lib/ingest/proxy-series";

const WANTED = new RegExp(`^(${Object.keys(FAMILIES).join("|")}|process_start_time_seconds)[{ ].*`, "gm");
const SAMPLE = /^\w+(?:\{(.*)\})? (\S+)(?: -?\d+)?$/;
const LABEL = /(\w+)="((?:[^"\\]|\\.)*)"/y;
/** A real line has under 2,000 characters, and no name in it more than 253. */
const LONGEST_LINE = 16_384;
const LONGEST_VALUE = 300;

export class MalformedMetrics extends Error {
  constructor() {
    super("the reply is not a proxy's metrics");
  }
}

export interface RawSample {
  family: Family;
  /** As it is written between the braces. */
  labelText: string;
  value: number;
}

export function parseLabels(text: string): Labels {
  const labels = new Map<string, string>();
  LABEL.lastIndex = 0;
  while (LABEL.lastIndex < text.length) {
    const [, name = "", value] = LABEL.exec(text) ?? [];
    if (value === undefined) throw new MalformedMetrics();
    labels.set(name, value.slice(0, LONGEST_VALUE));
    if (text[LABEL.lastIndex] === ",") LABEL.lastIndex++;
  }
  return Object.fromEntries(labels);
}

/** Calls `onSample` for each wanted series, and gives the time at which the proxy started, if it says. */
export async function readExposition(
  chunks: AsyncIterable<Buffer>,
  onSample: (sample: RawSample) => void,
): Promise<number | undefined> {
  let [partial, isMetrics] = ["", false];
  let startedAt: number | undefined;
  const scan = (lines: string): void => {
    for (const [line, family] of lines.matchAll(WANTED)) {
      const [, labelText = "", written] = SAMPLE.exec(line) ?? [];
      const value = Number(written);
      if (!Number.isFinite(value) || value < 0 || line.length > LONGEST_LINE) throw new MalformedMetrics();
      isMetrics = true;
      if (family === "process_start_time_seconds") startedAt = value;
      else onSample({ family: family as Family, labelText, value });
    }
    isMetrics ||= /^# TYPE /m.test(lines);
  };
  for await (const chunk of chunks) {
    // Every name and label that is read is ASCII.
    const text = partial + chunk.toString("latin1");
    const end = text.lastIndexOf("\n") + 1;
    scan(text.slice(0, end));
    partial = text.slice(end);
    if (partial.length > LONGEST_LINE) throw new MalformedMetrics();
  }
  scan(partial);
  if (!isMetrics) throw new MalformedMetrics();
  return startedAt;
}
