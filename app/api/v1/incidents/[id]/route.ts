import type { IncidentProps } from "@/app/object-params";
import { replyResponse } from "@/server/http/json";
import { sharedEngine } from "@/server/http/shared-engine";
import { oneIncident } from "@/server/views/incidents";

export async function GET(_request: Request, { params }: IncidentProps): Promise<Response> {
  return replyResponse(await oneIncident(sharedEngine(), (await params).id));
}
