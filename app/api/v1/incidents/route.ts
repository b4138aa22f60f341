import { replyResponse } from "@/server/http/json";
import { sharedEngine } from "@/server/http/shared-engine";
import { incidentList } from "@/server/views/incidents";

export async function GET(request: Request): Promise<Response> {
  return replyResponse(await incidentList(sharedEngine(), Object.fromEntries(new URL(request.url).searchParams)));
}
