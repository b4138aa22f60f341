import { objectIdOf, type ObjectProps } from "@/app/object-params";
import { replyResponse } from "@/server/http/json";
import { sharedEngine } from "@/server/http/shared-engine";
import { oneMirror } from "@/server/views/mirror";

export async function GET(_request: Request, props: ObjectProps): Promise<Response> {
  return replyResponse(oneMirror(sharedEngine().report(), await objectIdOf(props)));
}
