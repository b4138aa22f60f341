// Reads a cluster's proxy counters from a Prometheus that scrapes them.
import { groupBy, unique } from "@/lib/collections";
import type { ClusterPlan } from "@/lib/evidence/traffic/plan";
import { proxyCountsOf } from "@/lib/ingest/proxy-counts";
import { countsAtZero, FAMILIES, isGauge, type Family, type Series } from "@/lib/ingest/proxy-series";
import { qualifiedName } from "@/lib/model/objects";
import type { ProxyReading } from "@/lib/model/traffic";
import { askPrometheus } from "./prometheus-client";

const WINDOW_S = 60;
/** All that `subjectOf` and `proxyCountsOf` read. The rest are summed away. */
const LABELS =
  `namespace, pod, direction, peer, authority, dst, target_addr, dst_namespace, dst_service, dst_pod, dst_target_cluster,
parent_namespace, parent_name, parent_port, backend_namespace, backend_name, backend_port, endpoint_state, status_code, http_status,
grpc_status, classification, error, client_id, srv_kind, srv_name, srv_port, route_kind, route_name, ratelimit_name`.replace(
    /\s/g,
    "",
  );
/** A longer list of names would not fit in a URL. */
const MOST_NAMES = 40;

export interface PrometheusOption {
  /** Undefined for the first cluster. */
  cluster: string | undefined;
  url: URL;
}

/** Only names of Kubernetes objects go in, so a dot is the one character to escape. It is left, and matches itself too. */
function anyOf(names: string[]): string {
  const usable = unique(names).filter((name) => /^[\w.-]+$/.test(name));
  return usable.length > MOST_NAMES ? ".+" : `(${usable.join("|")})`;
}

function selectorsOf(family: Family, { filter, proxies }: ClusterPlan): string[] {
  const names = [...filter.mirrors].map((mirror) => mirror.slice(mirror.indexOf("/") + 1));
  // A mirror's name ends in its cluster's, or in "federated".
  const mirror = `.+-${anyOf(names.map((name) => name.slice(name.lastIndexOf("-") + 1)))}`;
  const apex = anyOf([...filter.apexes].map((name) => name.slice(name.indexOf("/") + 1)));
  const serving = proxies.filter(({ serves }) => serves.length > 0);
  const gateways = anyOf(serving.filter(({ isGateway }) => isGateway).map(({ pod }) => pod.metadata.name));
  const asCaller = (...selectors: string[]): string[] => (names.length > 0 ? selectors : []);
  const asServer = (...selectors: string[]): string[] => (serving.length > 0 ? selectors : []);
  const served = `namespace=~"${anyOf(serving.map(({ pod }) => pod.metadata.namespace))}"`;
  const onGateway = asServer(`pod=~"${gateways}"`);
  switch (FAMILIES[family]) {
    case "endpoint":
      return [
        ...asCaller('direction="outbound",dst_target_cluster!=""', `direction="outbound",authority=~"${mirror}[.].+"`),
        ...onGateway,
        ...(family.startsWith("response_") ? asServer(`direction="inbound",client_id!="",${served}`) : []),
      ];
    case "profile":
      return asCaller(`direction="outbound",status_code="",dst=~"(${mirror}|${apex})[.].+"`);
    case "parent":
      return [...asCaller(`parent_name=~"${mirror}|${apex}"`), ...onGateway];
    case "backend":
      return asCaller(`backend_name=~"${mirror}"`);
    case "inbound":
      return asServer(served);
    case "nothing":
      return asCaller('error!=""');
  }
}

function queryOf(family: Family, plan: ClusterPlan): string | undefined {
  const range = isGauge(family) ? "max_over_time" : "increase";
  const parts = selectorsOf(family, plan).map((selector) => `${range}(${family}{${selector}}[${WINDOW_S}s])`);
  return parts.length > 0
    ? `sum by (${LABELS}) (${parts.join(" or ")})${countsAtZero(family) ? "" : " > 0"}`
    : undefined;
}

export async function readPrometheus(url: URL, plan: ClusterPlan): Promise<ProxyReading[]> {
  const answers = (Object.keys(FAMILIES) as Family[]).map(async (family): Promise<Series[]> => {
    const query = queryOf(family, plan);
    return query ? (await askPrometheus(url, query)).map((series) => ({ family, ...series })) : [];
  });
  const byPod = groupBy(
    (await Promise.all(answers)).flat(),
    ({ labels }) => `${labels.namespace ?? ""}/${labels.pod ?? ""}`,
  );
  const planned = new Map(plan.proxies.map((proxy) => [qualifiedName(proxy.pod), proxy]));
  const at = new Date().toISOString();
  const readings = [...byPod].map(([key, series]): ProxyReading => {
    const [{ namespace = "", pod = "" }, proxy] = [series[0].labels, planned.get(key)];
    const counts = proxyCountsOf(series, proxy?.filter ?? plan.filter);
    return { cluster: plan.name, namespace, pod, workload: proxy?.workload ?? pod, at, seconds: WINDOW_S, ...counts };
  });
  const active = readings.filter(({ sent, served }) => sent.length + served.length > 0);
  const [calling, read] = [
    new Set(active.map((one) => `${one.namespace}/${one.workload}`)),
    new Set(active.map((one) => `${one.namespace}/${one.pod}`)),
  ];
  // Prometheus has every pod, so a calling workload's other pods made no call.
  const idle = plan.proxies
    .filter(
      ({ pod, workload }) => calling.has(`${pod.metadata.namespace}/${workload}`) && !read.has(qualifiedName(pod)),
    )
    .map(({ pod: { metadata }, workload }): ProxyReading => ({
      ...{ cluster: plan.name, namespace: metadata.namespace, pod: metadata.name, workload },
      ...{ at, seconds: WINDOW_S, sent: [], served: [] },
    }));
  return [...active, ...idle];
}

/** Every proxy has accepted a connection, if only the kubelet's. */
export async function scrapedPods(url: URL, { proxies }: ClusterPlan): Promise<number> {
  const scraped = await askPrometheus(url, 'count by (namespace, pod) (tcp_open_total{direction="inbound"})');
  const names = new Set(scraped.map(({ labels }) => `${labels.namespace ?? ""}/${labels.pod ?? ""}`));
  return proxies.filter(({ pod }) => names.has(qualifiedName(pod))).length;
}
