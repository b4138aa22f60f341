import { jsonResponse } from "@/server/http/json";
import { sharedEngine } from "@/server/http/shared-engine";

export function GET(): Response {
  return jsonResponse(sharedEngine().report());
}
