import { openApiDocument } from "@/lib/report/openapi";
import { jsonResponse } from "@/server/http/json";

export function GET(): Response {
  return jsonResponse(openApiDocument());
}
