// Many clusters, linked in any shape. Constructed, not recorded.
import { diagnose } from "@/lib/verdict/diagnose";
import { clusterFromObjects } from "@/lib/ingest/dump";
import { snapshotOf, type Snapshot } from "@/lib/model/snapshot";
import type { Moment } from "@/lib/views/view";
import { SampleCluster } from "./cluster";
import { SAMPLE_TIME } from "./edits";
import { deployment, service, type Manifest } from "./manifest";

const NAMESPACES = ["billing", "search", "shop"];

export interface FleetPlan {
  names: string[];
  /** By the clusters' places among the names. */
  calls: (caller: number, target: number) => boolean;
  exportsEach: number;
}

function exportsOf(count: number): Manifest[] {
  const labels = { "mirror.linkerd.io/exported": "true" };
  return [
    ...NAMESPACES.map((space) =>
      deployment(space, `${space}-app`, { name: "app", image: "registry.example.com/app:1" }),
    ),
    ...Array.from({ length: count }, (_, index) => {
      const space = NAMESPACES[index % NAMESPACES.length] ?? "";
      const spec = { selector: { app: `${space}-app` }, ports: [{ name: "http", port: 8080 }] };
      return service(space, `api-${index}`, spec, { labels });
    }),
  ];
}

/** A sample cluster's own numbering runs out after some two hundred Services. */
function renumberServices({ objects, serviceRange }: SampleCluster): void {
  for (const [index, { kind, metadata, spec }] of objects.entries()) {
    if (kind === "Service" && spec && metadata.name !== "kubernetes")
      spec.clusterIP = serviceRange.replace("0.0/16", `${1 + Math.floor(index / 250)}.${1 + (index % 250)}`);
  }
}

export function linkedFleet({ names, calls, exportsEach }: FleetPlan): SampleCluster[] {
  const gatewayOf = (index: number): string => `203.0.113.${index + 1}`;
  const nodeOf = (index: number): string => `192.168.${index}.1`;
  const clusters = names.map((name, index) =>
    new SampleCluster({ name, nodes: [nodeOf(index)], pods: `10.${index}`, services: `10.${100 + index}` })
      .withGateway("LoadBalancer", gatewayOf(index))
      .add(...exportsOf(exportsEach)),
  );
  for (const [from, caller] of clusters.entries()) {
    for (const [to, target] of clusters.entries()) {
      const options = { address: gatewayOf(to), port: 4143, probePort: 4191, apiServer: `https://${nodeOf(to)}:6443` };
      if (from !== to && calls(from, to)) caller.linkTo(target, options);
    }
    renumberServices(caller);
    caller.settle();
  }
  return clusters;
}

export function snapshotOfFleet(clusters: SampleCluster[]): Snapshot {
  return snapshotOf(
    clusters.map(({ name, objects }) => clusterFromObjects(name, objects)),
    SAMPLE_TIME,
  );
}

export function momentOf(snapshot: Snapshot): Moment {
  return { snapshot, report: diagnose(snapshot), isLive: false, isPast: false };
}
