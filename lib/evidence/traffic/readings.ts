// A snapshot's fresh proxy readings, looked up by mirror and by pod.
import { groupBy, NONE, only } from "../../collections";
import type { ClusterView } from "../../cluster/view";
import { qualifiedName, type Pod } from "../../model/objects";
import type { ProxyReading, Sent } from "../../model/traffic";

/** What one proxy sent to one port of a Service. */
export interface Flow {
  reading: ProxyReading;
  sent: Sent;
}

export function secondsOfFlow({ reading, sent }: Flow): number {
  return sent.seconds ?? reading.seconds;
}

/** Outside `clusterNetworks`, a proxy counts its connections under port 0. They belong to the mirror's opaque port. */
function withConnectionsJoined(all: readonly Sent[]): Sent[] {
  return [...groupBy(all, ({ service }) => service).values()].flatMap((same) => {
    const portless = same.find(({ port, tcp }) => port === 0 && tcp?.opaque === 0);
    const opaque = only(same.filter(({ tcp }) => !!tcp?.opaque && tcp.connected === 0));
    if (!portless?.tcp || !opaque?.tcp) return same;
    const { connected, receivedBytes } = portless.tcp;
    const joined = { ...opaque, tcp: { ...opaque.tcp, connected, receivedBytes } };
    return [joined, ...same.filter((one) => one !== portless && one !== opaque)];
  });
}

export class Readings {
  readonly isEmpty: boolean;
  private readonly byPod: Map<string, ProxyReading>;
  private readonly byService: Map<string, Flow[]>;

  constructor(fresh: ProxyReading[]) {
    this.isEmpty = fresh.length === 0;
    this.byPod = new Map(fresh.map((reading) => [`${reading.cluster}/${reading.namespace}/${reading.pod}`, reading]));
    const flows = fresh.flatMap((reading) => withConnectionsJoined(reading.sent).map((sent) => ({ reading, sent })));
    this.byService = groupBy(flows, ({ reading, sent }) => `${reading.cluster}/${sent.service}`);
  }

  of(cluster: ClusterView, pod: Pod): ProxyReading | undefined {
    return this.byPod.get(`${cluster.name}/${qualifiedName(pod)}`);
  }

  /** `service` is NAMESPACE/NAME. */
  flowsTo(cluster: ClusterView, service: string): Flow[] {
    return this.byService.get(`${cluster.name}/${service}`) ?? NONE;
  }
}
