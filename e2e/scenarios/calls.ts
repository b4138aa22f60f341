// Readings of the sample pairs' proxies. Constructed, in the shapes that the mesh tier records.
import { workloadOf } from "@/lib/cluster/pods";
import type { Pod } from "@/lib/model/objects";
import type { Snapshot } from "@/lib/model/snapshot";
import type { ProxyReading, Refusal, Sent, Served } from "@/lib/model/traffic";
import { checkedReport } from "./evidence";
import { GATEWAY_IDENTITY } from "./cluster";
import { readWhole, SAMPLE_TIME, snapshotOfPair } from "./edits";
import type { Pair } from "./pairs";

export const FRONTEND_IDENTITY = "frontend.test.serviceaccount.identity.linkerd.cluster.local";

type Counts = Record<string, number>;
type Counted = Partial<ProxyReading>;

/** Calls to the mirror, by how they were answered. */
export function sent(responses: Counts, rest: Partial<Sent> = {}): Sent {
  const list = Object.entries(responses).map(([outcome, count]) => ({ outcome, count }));
  return { service: "test/podinfo-east", port: 9898, responses: list, errors: {}, through: [], ...rest };
}

export function opaque(tcp: Partial<Sent["tcp"]>): Sent {
  return sent(
    {},
    {
      tcp: {
        accepted: 30,
        opaque: 30,
        closed: 30 - (tcp.failed ?? 0),
        failed: 0,
        connected: 30,
        receivedBytes: 0,
        ...tcp,
      },
    },
  );
}

/** Calls from the gateway that an exported pod answered. */
export function served(responses: Counts, rest: Partial<Served> = {}): Served {
  const admitted = Object.values(responses).reduce((sum, count) => sum + count, 0);
  return { port: 9898, client: GATEWAY_IDENTITY, admitted, responses, refusals: [], errors: {}, ...rest };
}

export function refused(
  reason: Refusal["reason"],
  count: number,
  rest: Partial<Refusal> = {},
): Pick<Served, "refusals"> {
  return { refusals: [{ reason, server: "podinfo", count, ...rest }] };
}

/** Keys are CLUSTER/WORKLOAD. A list gives each pod its own reading, and otherwise only the first pod has one. */
export function withReadings(snapshot: Snapshot, readings: Record<string, Counted | Counted[]>): Snapshot {
  const proxies = Object.entries(readings).flatMap(([key, counted]) => {
    const [cluster, workload] = key.split("/");
    const pods = snapshot.clusters
      .find(({ name }) => name === cluster)
      .objects.filter((object): object is Pod => object.kind === "Pod" && workloadOf(object).name === workload);
    return [counted].flat().map((own, index): ProxyReading => {
      const { namespace, name } = pods[index].metadata;
      return { cluster, namespace, pod: name, workload, at: SAMPLE_TIME, seconds: 3, sent: [], served: [], ...own };
    });
  });
  return { ...snapshot, proxies };
}

export function reportWith(pair: Pair, readings: Parameters<typeof withReadings>[1]) {
  return checkedReport(withReadings(readWhole(pair), readings));
}

/** With the target not read at all. */
export function nearReport({ source }: Pair, ...calls: Sent[]) {
  return checkedReport(withReadings(snapshotOfPair({ source }), { "west/frontend": { sent: calls } }));
}
