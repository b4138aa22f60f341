import { destinationUrl, incidentUrl } from "@/components/common/urls";
import { sharedEngine } from "@/server/http/shared-engine";
import { landingOf, type Landing } from "@/server/views/alert-link";

function urlOf(landing: Landing): string {
  const path = "page" in landing ? destinationUrl(landing.page) : incidentUrl(landing.incidentId);
  return landing.finding ? `${path}?finding=${encodeURIComponent(landing.finding)}` : path;
}

/** An alert's link. With no incident and no fault to show, it leads to the overview. */
export async function GET(request: Request): Promise<Response> {
  const landing = await landingOf(sharedEngine(), Object.fromEntries(new URL(request.url).searchParams));
  const headers = { Location: landing ? urlOf(landing) : "/", "Cache-Control": "no-store" };
  return new Response(null, { status: 303, headers });
}
