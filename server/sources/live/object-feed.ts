import { ingest } from "@/lib/ingest/ingest";
import { KINDS } from "@/lib/model/kinds";
import type { ClusterObject, Kind } from "@/lib/model/objects";
import type { ApiClient } from "./api-client";
import { Feed, type FeedOptions } from "./feed";

export interface Selection {
  kind: Kind;
  /** Defaults to the kind's usual one. */
  group?: string;
  namespace?: string;
  fieldSelector?: string;
  /** Set for a search: the name that is looked for, or "" for all of a namespace. A refusal costs only the search. */
  searchedName?: string;
}

/** A feed of one of the kinds that rules read. */
export class ObjectFeed extends Feed<ClusterObject> {
  constructor(
    client: ApiClient,
    readonly selection: Selection,
    options: FeedOptions<ClusterObject>,
  ) {
    const { kind, group = KINDS[kind].group } = selection;
    const trim = (raw: object, apiVersion: string): ClusterObject | undefined =>
      ingest(Object.assign(raw, { kind, apiVersion }));
    const isDispensable = selection.searchedName !== undefined;
    super(client, { ...KINDS[kind], ...selection, group, trim, isDispensable }, options);
  }
}
