// What a real gateway makes of mirrorpath's handshake, and what that leaves in its log and metrics.
import { expect, test } from "vitest";
import { GATEWAY_IDENTITY, MULTICLUSTER } from "../scenarios/cluster";
import { handshake } from "@/server/probes/handshake";
import { DATA_NODE_PORT, EAST_NODES, PROBE_NODE_PORT } from "../lab/setups";
import { until } from "../lab/until";
import { certify } from "../support/certificates";
import { kubectl, restart } from "./commands";
import type { MeshLab } from "./mesh-lab";

const HANDSHAKES = 50;

export function testProbeFootprint(lab: MeshLab): void {
  const outcome = async (port: number, identity = GATEWAY_IDENTITY, roots = lab.root.cert): Promise<string> =>
    (await handshake({ host: EAST_NODES[0], port }, identity, roots, 3000)).outcome;

  test("the gateway completes our handshake under its own name, on its data port alone", async () => {
    expect(await outcome(DATA_NODE_PORT)).toBe("passed");
    expect(await outcome(DATA_NODE_PORT, `other.${GATEWAY_IDENTITY}`)).toBe("reset");
    expect(await outcome(DATA_NODE_PORT, GATEWAY_IDENTITY, (await certify("CN=other")).cert)).toBe("other-root");
    expect(await outcome(PROBE_NODE_PORT)).toBe("not-gateway-port");
  });

  test("each handshake counts as one TCP error, and as no request, connection or line of log", async () => {
    const footprint = async (): Promise<Record<string, number>> => {
      const { name } = lab.target;
      const metrics = await lab.paste(
        `linkerd --context ${name} diagnostics proxy-metrics -n ${MULTICLUSTER} deploy/linkerd-gateway`,
      );
      const log = await lab.paste(
        `${kubectl(lab.target, MULTICLUSTER)} logs deployment/linkerd-gateway -c linkerd-proxy`,
      );
      const sum = (metric: string): number =>
        metrics
          .split("\n")
          .filter((line) => line.startsWith(`${metric}{`) && !line.includes(':4191"'))
          .reduce((total, line) => total + Number(line.split(" ").at(-1)), 0);
      return {
        errors: sum("inbound_tcp_errors_total"),
        requests: sum("request_total"),
        connections: sum("tcp_open_total"),
        logLines: log.split("\n").length,
      };
    };
    // A new pod has no connection from an earlier scenario, whose end would be counted too.
    await lab.paste(restart(lab.target, MULTICLUSTER, "linkerd-gateway"));
    await lab.podsReady();
    const before = await footprint();
    for (let count = 0; count < HANDSHAKES; count++) await outcome(DATA_NODE_PORT);
    await until(async () => {
      const growth = Object.entries(await footprint()).map(([name, value]) => [name, value - before[name]]);
      expect(Object.fromEntries(growth)).toEqual({ errors: HANDSHAKES, requests: 0, connections: 0, logLines: 0 });
    }, 10);
  });
}
