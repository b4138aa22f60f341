import { ClusterView } from "../cluster/view";
import type { Moment } from "./view";

export function clusterOf({ snapshot }: Moment, name: string | null | undefined): ClusterView | undefined {
  const cluster = snapshot.clusters.find((one) => one.name === name);
  return cluster && ClusterView.of(cluster);
}
