import type { ProbedNow } from "@/lib/evidence/on-demand";
import { isNamedBy } from "@/lib/model/mirror-id";
import { hasFailed } from "@/lib/model/probe";
import type { LinkReport, Report } from "@/lib/model/report";
import { narrowed } from "@/lib/verdict/narrow";
import type { Query } from "@/lib/views/view";
import type { Engine } from "../engine";
import { jsonResponse, textResponse } from "./json";

function linksNamedBy(query: Query, report: Report): readonly LinkReport[] {
  if (query.link !== undefined) return report.links.filter(({ id }) => id === query.link);
  return narrowed(report, (mirror) => isNamedBy(query, mirror)).links;
}

/** The query only chooses among Links: what is dialled was planned from the clusters' objects. */
export async function probeNow(engine: Engine, query: Query): Promise<Response> {
  const { probes, probeRateLimit: limit } = engine;
  if (!engine.isLive) return textResponse(409, "Only live clusters are probed, and this is saved data.");
  if (!probes) return textResponse(409, "Probing is off. Start mirrorpath without --probes off.");
  const links = linksNamedBy(query, engine.report());
  if (links.length === 0) return textResponse(404, "There is no such Link, or no mirror of that name has one.");
  const rounds = probes.roundsOf(links);
  if (rounds.length === 0)
    return textResponse(409, "No probe is planned for this Link: it has no address that can be probed from here.");

  const wait = limit.waitSeconds(rounds);
  if (wait > 0) return textResponse(429, "Probes were asked for a moment ago.", { "Retry-After": String(wait) });
  limit.count(rounds);
  await probes.runNow(rounds);
  // Counted as the table lists them: a report leaves out the probes that say nothing more.
  const results = linksNamedBy(query, engine.freshReport()).flatMap((link) => link.probes);
  return jsonResponse({
    passed: results.filter(({ outcome }) => outcome === "passed").length,
    failed: results.filter(hasFailed).length,
    inconclusive: results.filter(({ outcome }) => outcome === "inconclusive").length,
    waitSeconds: limit.waitSeconds(rounds),
  } satisfies ProbedNow);
}
