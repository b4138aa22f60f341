import type { ClusterView } from "../cluster/view";
import { sortBy, uniqueBy } from "../collections";
import { certificatesInUse, renewalDueAt } from "../evidence/certificates-in-use";
import type { Measurements } from "../evidence/measurements";
import type { ClusterReport } from "../model/report";
import type { ClusterPaths } from "../trace/types";

/** Where Links see different ones, the first to expire. */
export function certificateReports(
  cluster: ClusterView,
  all: ClusterPaths[],
  measurements: Measurements,
): ClusterReport["certificates"] {
  const links = all
    .flatMap((paths) => paths.links)
    .filter(({ source, target }) => source === cluster || target === cluster);
  const own = links.flatMap((path) => certificatesInUse(path, measurements)).filter((one) => one.cluster === cluster);
  const soonest = uniqueBy(
    own.sort((a, b) => a.notAfter - b.notAfter),
    ({ what }) => what,
  );
  return sortBy(soonest, ({ what }) => what).map((certificate) => {
    const dueAt = renewalDueAt(certificate);
    return {
      kind: certificate.what,
      expiresAt: new Date(certificate.notAfter).toISOString(),
      renewalDueAt: dueAt === undefined ? null : new Date(dueAt).toISOString(),
    };
  });
}
