import type { MirrorFilters } from "@/lib/views/mirror-list";
import { setQuery } from "../data/use-query";
import { mirrorFiltersOf } from "../data/view-keys";

export const MIRRORS_ID = "mirrors";

/** Replaces every filter, and takes the viewer to the list. */
export function showMirrors(filters: MirrorFilters): void {
  setQuery(mirrorFiltersOf(filters));
  const list = document.getElementById(MIRRORS_ID);
  list?.focus({ preventScroll: true });
  list?.scrollIntoView({ block: "nearest" });
}
