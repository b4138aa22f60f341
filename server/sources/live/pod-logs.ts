import type { Pod } from "@/lib/model/objects";
import type { ApiClient } from "./api-client";
import { Refusals } from "./refusals";

const LIMITS = { tailLines: "200", limitBytes: String(2 ** 20) };
const TIMEOUT_MS = 10_000;

/** Not the client library's `Log`, which follows redirects to addresses that nobody has checked. */
export class PodLogs {
  private readonly refusals = new Refusals();

  constructor(private readonly client: ApiClient) {}

  read({ metadata: { namespace, name } }: Pod, container: string, seconds: number): Promise<string> {
    const query = new URLSearchParams({ container, sinceSeconds: String(seconds), ...LIMITS });
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/log`;
    // The limits in the query are the kubelet's to keep, and it may not.
    const bounds = { signal: AbortSignal.timeout(TIMEOUT_MS), mostBytes: 2 * Number(LIMITS.limitBytes) };
    return this.refusals.unlessRefused(namespace, () => this.client.text(`${path}?${query.toString()}`, bounds));
  }
}
