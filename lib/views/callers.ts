// The workloads that can be picked as a mirror's caller, and the report for one of them.
import { isLive, workloadOf } from "../cluster/pods";
import { objectSearch } from "../cluster/view";
import { unique } from "../collections";
import { namedCache } from "../memo";
import { diagnose } from "../verdict/diagnose";
import { qualifiedName } from "../model/objects";
import type { Report } from "../model/report";
import { podsOfCaller } from "../trace/callers";
import { clusterOf } from "./clusters";
import type { Moment, Query } from "./view";

/** Each costs a run of all rules. */
const MOST_REPORTS = 8;

const cached = namedCache<Report>(MOST_REPORTS);

const workloadsIn = objectSearch("Pod", (pods) =>
  unique(pods.filter(isLive).map(workloadOf).map(qualifiedName)).sort(),
);

export function callersView(moment: Moment, query: Query): { callers: readonly string[] } {
  const cluster = clusterOf(moment, query.cluster);
  return { callers: cluster ? workloadsIn(cluster) : [] };
}

/** The moment's own report, unless `caller` names a workload with a pod in `cluster`. */
export function reportFor(moment: Moment, { cluster: home, caller: text = "" }: Query): Report {
  const [namespace, name] = text.split("/");
  if (!namespace || !name) return moment.report;
  const [cluster, caller] = [clusterOf(moment, home), { namespace, name }];
  if (!cluster || podsOfCaller(cluster, caller).length === 0) return moment.report;
  return cached(moment, text, () => diagnose(moment.snapshot, { caller }));
}
