import type { TimelineView } from "@/lib/history/timeline";
import { idOf, type MirrorId } from "@/lib/model/mirror-id";
import { useQuery } from "../data/use-query";
import { viewKey } from "../data/view-keys";
import { useLive } from "../data/use-view";

export function useTimeline(mirror: MirrorId): TimelineView["timeline"] | undefined {
  const { at, file } = useQuery();
  const key = file ? null : viewKey("timeline", { ...idOf(mirror), at });
  return useLive<TimelineView>(key, { keepPreviousData: true }).view?.timeline;
}
