// A page and its rendering on the server both name their views here, so that they ask for the same ones.
import type { MirrorId } from "@/lib/model/mirror-id";
import { MIRROR_FILTERS, type MirrorFilters } from "@/lib/views/mirror-list";
import type { Query } from "@/lib/views/view";

/** With its question mark. Empty values are left out. */
export function queryString(query: Query): string {
  const search = new URLSearchParams(Object.entries(query).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  return search.size > 0 ? `?${search.toString()}` : "";
}

export function viewKey(name: string, query: Query = {}): string {
  return name + queryString(query);
}

export function mirrorQuery(id: MirrorId, { at, caller, port }: Query): Query {
  return { ...id, at, caller, port };
}

export function linkQuery(id: MirrorId, { at, finding, findings, preview }: Query): Query {
  return { ...id, at, finding, findings, preview };
}

export function mirrorFiltersOf(query: Query): MirrorFilters {
  return Object.fromEntries(MIRROR_FILTERS.map((name) => [name, query[name]]));
}

export const INCIDENT_FILTERS = [
  "q",
  "since",
  "until",
  "state",
  "status",
  "cluster",
  "link",
  "mirror",
  "code",
  "offset",
];
export const INCIDENTS_PER_PAGE = 50;

export function incidentFiltersOf(query: Query): Query {
  return Object.fromEntries(INCIDENT_FILTERS.map((name) => [name, query[name]]));
}
