import { list, optionalList, requiredText, section } from "@/lib/model/fields";
import { notKubernetes } from "./api-errors";
import { ReadError } from "./read-error";
import type { RequestOptions } from "./transport";

const GOOD_FOR_MS = 5000;
/** Kubernetes 1.27 and later list all resources in one reply. Older ones list only the groups. */
const ACCEPT = [
  ...["v2", "v2beta1"].map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`),
  "application/json",
].join(",");

const groupList = section({
  items: list(
    section({
      metadata: section({ name: requiredText }),
      versions: list(section({ version: requiredText, resources: list(section({ resource: requiredText })) })),
    }),
  ),
  groups: optionalList(section({ name: requiredText, versions: list(section({ version: requiredText })) })),
});
const resourceList = section({ resources: list(section({ name: requiredText })) });

/** By group, each with its preferred version first. Where the plurals are missing, they have to be asked for. */
type Groups = Map<string, readonly { version: string; plurals?: string[] }[]>;

function groupsIn(document: unknown): Groups {
  const { items, groups } = groupList.parse(document);
  if (groups) return new Map(groups.map(({ name, versions }) => [name, versions]));
  return new Map(
    items.map(({ metadata, versions }) => [
      metadata.name,
      versions.map(({ version, resources }) => ({ version, plurals: resources.map(({ resource }) => resource) })),
    ]),
  );
}

/** The part of `ApiClient` that discovery uses. */
interface DiscoveryClient {
  readonly name: string;
  text: (path: string, options: RequestOptions) => Promise<string>;
  get: (path: string) => Promise<unknown>;
  parse: (text: string) => Record<string, unknown>;
}

interface Lookup {
  groups: Promise<Groups>;
  plurals: Map<string, Promise<string[]>>;
  goodUntil: number;
}

/** Which version of each CRD a cluster serves. All its feeds share one answer, a failure included, for a few seconds. */
export class Discovery {
  private lookup: Lookup | undefined;
  private last: { etag: string | undefined; groups: Groups } | undefined;

  constructor(private readonly client: DiscoveryClient) {}

  /** Such as `multicluster.linkerd.io/v1alpha3`. Undefined if no version is served. */
  async apiVersionOf(group: string, plural: string): Promise<string | undefined> {
    const lookup = this.currentLookup();
    for (const { version, plurals } of (await lookup.groups).get(group) ?? []) {
      const apiVersion = `${group}/${version}`;
      if ((plurals ?? (await this.pluralsOf(apiVersion, lookup))).includes(plural)) return apiVersion;
    }
    return undefined;
  }

  /** For a caller who has been told that a version is not served after all. */
  forget(): void {
    if (this.lookup?.goodUntil !== Infinity) this.lookup = undefined;
  }

  private currentLookup(): Lookup {
    if (this.lookup && performance.now() < this.lookup.goodUntil) return this.lookup;
    const lookup: Lookup = { groups: this.readGroups(), plurals: new Map(), goodUntil: Infinity };
    lookup.groups.then(
      () => (lookup.goodUntil = performance.now() + GOOD_FOR_MS),
      (error: unknown) =>
        (lookup.goodUntil = performance.now() + Math.max(500, error instanceof ReadError ? error.retryAfterMs : 0)),
    );
    return (this.lookup = lookup);
  }

  private async readGroups(): Promise<Groups> {
    const { last } = this;
    let head: { status: number; etag: string | undefined } | undefined;
    const text = await this.client
      .text("/apis", {
        headers: { accept: ACCEPT, ...(last?.etag && { "if-none-match": last.etag }) },
        accepts: (status, { etag }) => {
          head = { status, etag };
          return status === 200 || status === 304;
        },
      })
      .catch((error: unknown) => {
        throw error instanceof ReadError && error.status === 404 ? notKubernetes(this.client.name) : error;
      });
    if (last && head?.status === 304) return last.groups;
    const document = this.client.parse(text);
    if (!String(document.kind).startsWith("APIGroup")) throw notKubernetes(this.client.name);
    this.last = { etag: head?.etag, groups: groupsIn(document) };
    return this.last.groups;
  }

  private pluralsOf(apiVersion: string, { plurals }: Lookup): Promise<string[]> {
    const asked =
      plurals.get(apiVersion) ??
      this.client.get(`/apis/${apiVersion}`).then(
        (document) => resourceList.parse(document).resources.map(({ name }) => name),
        (error: unknown) => {
          if (error instanceof ReadError && error.status === 404) return [];
          throw error;
        },
      );
    plurals.set(apiVersion, asked);
    return asked;
  }
}
