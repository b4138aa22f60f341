import type { ViewBase } from "@/lib/views/view";
import type { Live } from "../data/use-view";
import { steadyNow } from "../data/steady-clock";
import { useNow } from "../data/use-now";
import { useQuery } from "../data/use-query";
import { clusterTrouble } from "../common/fleet";

/** A hidden tab gets no updates and a screen can sleep, so data can be old without any error. */
const LIVE_FOR_MS = 10_000;

export interface Freshness {
  kind: "demo" | "past" | "saved" | "partly-live" | "live" | undefined;
  /** The server is out of reach, or what it last sent is too old to be called live. */
  isOld: boolean;
  /** Since the data was last known to be current. */
  ageMs: number | undefined;
}

function kindOf({ clusters, isPast, isLive }: ViewBase, isOpenedFile: boolean): Freshness["kind"] {
  if (!isOpenedFile && clusters.some(({ source }) => source === "demo")) return "demo";
  if (isPast) return "past";
  if (!isLive) return "saved";
  return clusters.some(clusterTrouble) ? "partly-live" : "live";
}

/** Where a page's data is from and how old it is, for the header and the wall screen. */
export function useFreshness({ view, currentAt, isDisconnected }: Live<ViewBase>): Freshness {
  const now = useNow(steadyNow);
  const { file } = useQuery();
  const ageMs = currentAt === undefined ? undefined : Math.max(0, now - currentAt);
  return { kind: view && kindOf(view, !!file), isOld: isDisconnected || (ageMs ?? 0) >= LIVE_FOR_MS, ageMs };
}
