import { openApiDocument } from "@/lib/formats/openapi";
import { jsonResponse } from "@/server/http/json";

export function GET(): Response {
  return jsonResponse(openApiDocument());
}
