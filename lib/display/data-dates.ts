import type { ClusterReport } from "../model/report";
import { asCode, duration, utcTime } from "../text";

const AGE_WORTH_SAYING_MS = 60_000;

/** When a report was made, and which clusters' data was older then. With `now`, an old report gives its age too. */
export function dataDates(takenAt: string, clusters: readonly ClusterReport[], now?: number): string {
  const time = Date.parse(takenAt);
  const before = (earlier: string): string => `${duration(time - Date.parse(earlier))} earlier`;
  const older = clusters.flatMap(({ name, staleSince, savedAt }) => {
    if (staleSince) return `${asCode(name)} is stale: last read ${before(staleSince)}.`;
    return savedAt ? `${asCode(name)} is from a file saved ${before(savedAt)}.` : [];
  });
  const age = now !== undefined && now - time > AGE_WORTH_SAYING_MS ? `, ${duration(now - time)} ago` : "";
  return [`As of ${utcTime(time)}${age}.`, ...older].join(" ");
}
