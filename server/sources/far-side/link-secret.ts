// The one place that holds a Link's kubeconfig. Snapshots get their Secrets by another feed, which drops it.
import { isRecord } from "@/lib/model/fields";
import { parseYamlRecord } from "@/lib/model/yaml";
import type { ApiClient } from "../live/api-client";
import { Feed, type FeedOptions } from "../live/feed";
import { vet, type Vetted } from "./vet";

function trim(secret: object): Vetted {
  const kubeconfig = "data" in secret && isRecord(secret.data) ? secret.data.kubeconfig : undefined;
  if (typeof kubeconfig !== "string") return { refusal: "has no key called kubeconfig" };
  return vet(parseYamlRecord(Buffer.from(kubeconfig, "base64").toString()));
}

export class LinkSecret {
  private readonly abort = new AbortController();
  private readonly feed: Feed<Vetted>;

  constructor(
    client: ApiClient,
    { namespace, name }: { namespace: string; name: string },
    options: Omit<FeedOptions<Vetted>, "signal">,
  ) {
    const resource = { group: "", plural: "secrets", namespace, fieldSelector: `metadata.name=${name}`, trim };
    // Once the Secret may not be read any more, its token is not used either.
    this.feed = new Feed(client, { ...resource, isDispensable: true }, { ...options, signal: this.abort.signal });
  }

  /** Undefined until it has been read. */
  get vetted(): Vetted | undefined {
    const { read, objects } = this.feed;
    if (read.state === "loading") return undefined;
    if (read.state === "read" || read.state === "stale")
      return [...objects.values()][0] ?? { refusal: "does not exist" };
    return {
      refusal:
        read.state === "forbidden"
          ? "is forbidden: mirrorpath needs list and watch on Secrets in that namespace"
          : "could not be read from the calling cluster",
    };
  }

  stop(): void {
    this.abort.abort();
  }
}
