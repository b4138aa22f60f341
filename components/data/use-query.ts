// Every selection lives in the URL, so that a pasted link shows what its sender saw.
import { useSearchParams } from "next/navigation";
import { useMemo } from "react";
import type { Query } from "@/lib/views/view";
import { queryString } from "./view-keys";

/** Changes the given parameters and keeps the rest. An undefined or empty value removes one. */
export function setQuery(changes: Query): void {
  const current = Object.fromEntries(new URLSearchParams(location.search));
  history.replaceState(null, "", location.pathname + queryString({ ...current, ...changes }));
}

export function useQuery(): Query {
  const params = useSearchParams();
  return useMemo(() => Object.fromEntries(params), [params]);
}
