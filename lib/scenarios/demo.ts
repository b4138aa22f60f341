import { clusterFromObjects } from "../model/dump";
import type { ClusterSnapshot } from "../model/snapshot";
import { inletsReport, loadBalancerPair, nodePortReport } from "./pairs";

/** Both founding reports, and a healthy pair to compare them with. */
export function demoClusters(): ClusterSnapshot[] {
  return [inletsReport(), nodePortReport(), loadBalancerPair({ name: "north" }, { name: "south" })]
    .flatMap(({ source, target }) => [source, target])
    .map(({ name, objects }) => clusterFromObjects(name, objects, "demo"));
}
