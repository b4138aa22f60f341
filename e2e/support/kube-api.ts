import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import type { Manifest } from "../scenarios/manifest";

type Named = Pick<Manifest, "apiVersion" | "kind"> & { metadata?: Partial<Manifest["metadata"]> };

function pathOf({ apiVersion, kind, metadata }: Named, withName: boolean): string {
  const plural =
    { Endpoints: "endpoints", Ingress: "ingresses" }[kind] ?? `${kind.toLowerCase().replace(/policy$/, "policie")}s`;
  const scope = metadata?.namespace ? `/namespaces/${metadata.namespace}` : "";
  return `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${scope}/${plural}${withName ? `/${metadata.name}` : ""}`;
}

/** An administrator's client, for setting tests up. It shares no code with mirrorpath's reader. */
export class KubeApi {
  private readonly agent: Agent;

  constructor(
    readonly url: string,
    ca: string,
    private readonly token: string,
  ) {
    // An API server closes a connection that is idle for 90 s, which would fail a request sent at that moment.
    this.agent = new Agent({ ca, keepAlive: true, maxSockets: 8, timeout: 20_000 });
  }

  async call(method: string, path: string, body?: unknown, tolerated: number[] = []) {
    const headers = {
      Authorization: `Bearer ${this.token}`,
      "Content-Type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
    };
    const response = await new Promise((resolve, reject) => {
      request(this.url + path, { method, headers, agent: this.agent }, resolve)
        .on("error", reject)
        .end(JSON.stringify(body));
    });
    const reply = await text(response);
    if (tolerated.includes(response.statusCode)) return undefined;
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${response.statusCode} ${reply}`);
    return reply.startsWith("{") ? JSON.parse(reply) : reply;
  }

  async list(apiVersion: string, kind: string): Promise<Manifest[]> {
    const list = await this.call("GET", pathOf({ apiVersion, kind }, false), undefined, [404]);
    return (list?.items ?? []).map((item) => ({ ...item, apiVersion, kind }));
  }

  /** Creates an object with its status, which the API server otherwise drops. */
  async create(object: Manifest, tolerated: number[] = []): Promise<void> {
    const created = await this.call("POST", pathOf(object, false), object, tolerated);
    if (created && object.status) await this.patch(object, { status: object.status }, "/status");
  }

  patch(object: Named, patch: object, subresource = "", tolerated: number[] = []): Promise<Manifest> {
    return this.call("PATCH", pathOf(object, true) + subresource, patch, tolerated);
  }

  async delete(object: Named): Promise<void> {
    await this.call("DELETE", `${pathOf(object, true)}?gracePeriodSeconds=0`, undefined, [404]);
  }
}
