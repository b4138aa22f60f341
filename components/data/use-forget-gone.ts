import { useEffect } from "react";
import type { ViewBase } from "@/lib/views/view";
import { setQuery, useQuery } from "./use-query";
import type { Live } from "./use-view";

/** Takes a finding that is gone out of the URL. If it came back, its preview would open and the page would jump. */
export function useForgetGoneFindings({ view, isPrevious }: Live<ViewBase>, ids: readonly string[] = []): void {
  const { finding, preview } = useQuery();
  const isSettled = !!view && !isPrevious && view.clusters.every(({ state }) => state !== "loading");
  const isGone = (id: string | undefined): boolean => id !== undefined && isSettled && !ids.includes(id);
  const [isFindingGone, isPreviewGone] = [isGone(finding), isGone(preview)];
  useEffect(() => {
    if (!isFindingGone && !isPreviewGone) return;
    setQuery({
      ...(isFindingGone && { finding: undefined }),
      ...(isPreviewGone && { preview: undefined, fix: undefined }),
    });
  }, [isFindingGone, isPreviewGone]);
}
