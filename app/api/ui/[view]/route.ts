import { jsonResponse, textResponse } from "@/server/http/json";
import { isServedName, servedView } from "@/server/views/served-view";
import { sharedEngine } from "@/server/http/shared-engine";

/** One view, once. The pages get theirs from the stream. */
export async function GET(request: Request, { params }: { params: Promise<{ view: string }> }): Promise<Response> {
  const { view: name } = await params;
  if (!isServedName(name)) return textResponse(404, "There is no such view.");
  const answer = servedView(sharedEngine(), name, Object.fromEntries(new URL(request.url).searchParams));
  return "gone" in answer ? textResponse(answer.status, answer.gone) : jsonResponse(answer.view);
}
