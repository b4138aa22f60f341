import type { ClusterReport } from "../model/report";

/** When a report was made, and which clusters' data was older then. */
export function dataDates(takenAt: string, clusters: readonly ClusterReport[]): string {
  const older = clusters.flatMap(({ name, staleSince, savedAt }) => {
    if (staleSince) return `${name} was last read at ${staleSince}`;
    return savedAt ? `${name} is from a file saved at ${savedAt}` : [];
  });
  return older.length > 0 ? `${takenAt}, but ${older.join(", and ")}` : takenAt;
}
