import { usageOf, type Server } from "../processes";
import { atMost, mebibytes, type Row } from "../rows";

const LIMIT_BYTES = 300 * 2 ** 20;

/** The kernel's high-water mark, since the server started. */
export function peakRow(measure: string, { pid }: Server): Row {
  const { peakBytes } = usageOf(pid);
  return { measure, figure: mebibytes(peakBytes), goal: atMost(peakBytes, LIMIT_BYTES, mebibytes) };
}
