import { sharedEngine } from "@/server/http/shared-engine";

/** Ready once any cluster has answered or failed to: a page that says what is wrong is worth serving. */
export function GET(): Response {
  const { clusters } = sharedEngine().report();
  const isLoading = clusters.length > 0 && clusters.every(({ state }) => state === "loading");
  return new Response(isLoading ? "loading\n" : "ok\n", { status: isLoading ? 503 : 200 });
}
