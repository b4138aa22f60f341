import { overviewOf } from "@/lib/report/views";
import { jsonResponse } from "@/server/http/json";
import { sharedEngine } from "@/server/http/shared-engine";

export function GET(): Response {
  const engine = sharedEngine();
  return jsonResponse(overviewOf(engine.report(), engine.isLive));
}
