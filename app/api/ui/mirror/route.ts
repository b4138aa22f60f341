import { narrowed } from "@/lib/report/narrow";
import type { MirrorView } from "@/lib/report/views";
import { jsonResponse } from "@/server/http/json";
import { sharedEngine } from "@/server/http/shared-engine";

export function GET(request: Request): Response {
  const engine = sharedEngine();
  const query = new URL(request.url).searchParams;
  const report = narrowed(engine.report(), (mirror) =>
    (["cluster", "namespace", "name"] as const).every((key) => mirror[key] === query.get(key)),
  );
  return jsonResponse({ ...report, isLive: engine.isLive } satisfies MirrorView);
}
