import type { MirrorFilters } from "@/lib/views/mirror-list";
import { setQuery } from "../data/use-query";

export const MIRRORS_ID = "mirrors";

/** Sets these filters, keeps the others, and takes the viewer to the list. */
export function showMirrors(filters: MirrorFilters): void {
  setQuery(filters);
  const list = document.getElementById(MIRRORS_ID);
  list?.focus({ preventScroll: true });
  list?.scrollIntoView({ block: "nearest" });
}
