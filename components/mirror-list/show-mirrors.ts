import { MIRROR_FILTERS, type MirrorFilters } from "@/lib/views/mirror-list";
import { setQuery } from "../data/use-query";

export const MIRRORS_ID = "mirrors";

/** Replaces every filter, and takes the viewer to the list. */
export function showMirrors(filters: MirrorFilters): void {
  setQuery(Object.fromEntries(MIRROR_FILTERS.map((name) => [name, filters[name]])));
  const list = document.getElementById(MIRRORS_ID);
  list?.focus({ preventScroll: true });
  list?.scrollIntoView({ block: "nearest" });
}
