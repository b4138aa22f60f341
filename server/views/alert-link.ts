// Where the link in an alert leads.
import type { Incident } from "@/lib/model/incident";
import { causeSummaries, type PageRef } from "@/lib/views/causes";
import type { Query } from "@/lib/views/view";
import type { Engine } from "../engine";
import type { Archive } from "../incidents/archive";
import { findingFor } from "../metrics/finding-groups";

/** How long after its incident an alert can still be firing. One on a Link looks back over a window. */
const FIRES_ON_MS = { finding: 2 * 60_000, link: 11 * 60_000 };
/** With no incident that near, one that ended up to this long before is still the best answer. */
const ALERT_LAG_MS = 15 * 60_000;
/** Prometheus's clock is not ours. */
const CLOCK_SLACK_MS = 30_000;
const CANDIDATES = 20;

export type Landing = { finding?: string } & ({ incidentId: string } | { page: PageRef });

/** `at` is when the alert was sent, in seconds. The links of release 0.1.0 have none. */
async function incidentFor(
  archive: Archive,
  { cluster, link, code, at }: Query,
  isLive: boolean,
): Promise<Incident | undefined> {
  const sentAt = Number(at) > 0 && Number(at) < 1e11 ? Number(at) * 1000 : undefined;
  const time = sentAt ?? Date.now();
  const read = await archive.latest({
    ...(link ? { link: `${cluster ?? ""}/${link}` } : { cluster: cluster === "" ? undefined : cluster }),
    code: code === "" ? undefined : code,
    // While the fault stands, an old incident would hide it.
    since: isLive || sentAt ? time - ALERT_LAG_MS : undefined,
    until: time + CLOCK_SLACK_MS,
    limit: CANDIDATES,
  });
  const candidates = "value" in read ? read.value.filter(({ status }) => !!code || status !== "at-risk") : [];
  const since = time - FIRES_ON_MS[code ? "finding" : "link"];
  const firing = candidates.filter(({ endedAt }) => endedAt === null || Date.parse(endedAt) >= since);
  // The newest, since a fault that has stood for days is not what was paged for. A Link's alert is about its mirrors.
  const found = firing.find(({ mirrorCount }) => !!code || mirrorCount > 0) ?? firing[0] ?? candidates[0];
  const whole = found && (await archive.incident(found.id));
  return whole && "value" in whole ? whole.value : undefined;
}

/** Its incident. Without one, the page that shows the fault now. */
export async function landingOf(engine: Engine, query: Query): Promise<Landing | undefined> {
  if (!query.code && !query.link) return undefined;
  const report = engine.report();
  const id = findingFor(report, query);
  const incident = engine.archive && (await incidentFor(engine.archive, query, id !== undefined));
  if (incident) {
    const ofCode = incident.findings.filter(({ code }) => code === query.code).map((finding) => finding.id);
    return {
      incidentId: incident.id,
      finding: incident.scenes.find(({ finding }) => ofCode.includes(finding))?.finding,
    };
  }
  const page = causeSummaries(report).find((one) => one.id === id)?.shownOn;
  return page ? { page, finding: id } : undefined;
}
