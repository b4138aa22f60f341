import { largeJsonResponse } from "@/server/http/json";
import { sharedEngine } from "@/server/http/shared-engine";

export function GET(): Response {
  return largeJsonResponse(sharedEngine().report());
}
