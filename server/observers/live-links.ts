import { ClusterView } from "@/lib/cluster/view";
import type { Link } from "@/lib/model/objects";
import type { Source } from "../source";

/** The Links whose controllers can be asked something. */
export function liveLinks(source: Source): { cluster: ClusterView; link: Link }[] {
  return source
    .snapshot()
    .clusters.filter((cluster) => cluster.source === "live")
    .map((cluster) => ClusterView.of(cluster))
    .flatMap((cluster) => cluster.all("Link").map((link) => ({ cluster, link })));
}
