import { destinationUrl } from "@/components/common/urls";
import { causeSummaries } from "@/lib/views/causes";
import { sharedEngine } from "@/server/http/shared-engine";
import { findingFor } from "@/server/metrics/finding-groups";

/** An alert's link. It leads to the page that shows the finding, or to the overview if that has none or is gone. */
export function GET(request: Request): Response {
  const report = sharedEngine().report();
  const id = findingFor(report, Object.fromEntries(new URL(request.url).searchParams));
  const cause = causeSummaries(report).find((one) => one.id === id);
  const page = cause?.shownOn ? `${destinationUrl(cause.shownOn)}?finding=${encodeURIComponent(cause.id)}` : "/";
  return new Response(null, { status: 303, headers: { Location: page, "Cache-Control": "no-store" } });
}
