// The status of the traffic lane as it is drawn, from caller to pods. The report has no field for just that.
import type { Finding, LinkReport, MirrorReport, Status } from "../model/report";

/** A mirror is also degraded by its probe lane alone, which says nothing against its traffic. */
export function mirrorTrafficStatus(
  link: LinkReport | undefined,
  { status, hops }: Pick<MirrorReport, "status" | "hops">,
  findings: Finding[],
): Status {
  const { traffic, probe } = link?.lanes ?? {};
  const isHarmed = findings.some(
    (finding) => finding.severity !== "info" && finding.edges.some(({ lane }) => lane === "traffic"),
  );
  if (status !== "degraded" || isHarmed || !traffic || !["failing", "degraded"].includes(probe?.status ?? ""))
    return status;
  return hops.every(({ resolved }) => resolved) ? traffic.status : "unknown";
}

/** The report's lane ends at the gateway. A screen draws it from caller to pods, so it must not look better than its mirrors. */
export function linkTrafficStatus({ id, lanes: { traffic } }: LinkReport, mirrors: MirrorReport[]): Status | null {
  if (!traffic) return null;
  const own = mirrors.filter(({ linkId, mode }) => linkId === id && mode !== "remote-discovery");
  const failing = own.filter(({ status }) => status === "failing").length;
  if (failing === 0 || traffic.status === "failing") return traffic.status;
  return failing === own.length ? "failing" : "degraded";
}
