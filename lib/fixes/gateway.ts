import { present } from "../collections";
import { isNodeReady, nodeAddress, publishedAddresses } from "../cluster/services";
import type { Gateway } from "../linkerd/gateway";
import type { Node } from "../model/objects";
import type { LinkChange } from "./link";

const MOST_NODES = 3;

/** Nodes that can take the gateway's NodePorts: with `externalTrafficPolicy: Local`, only those that host it. */
export function nodesFor({ cluster, service, pods }: Gateway): Node[] {
  const hosts = ({ metadata }: Node): boolean => pods.some(({ spec }) => spec.nodeName === metadata.name);
  return cluster
    .all("Node")
    .filter((node) => isNodeReady(node) && (service.spec.externalTrafficPolicy !== "Local" || hosts(node)))
    .slice(0, MOST_NODES);
}

/** The address and ports that a Link made today would get. Node addresses are a guess: callers may need others. */
export function currentGatewayValues(gateway: Gateway): { change: LinkChange; guesses: string[] } | undefined {
  const { traffic, probe } = gateway.ports;
  const published = publishedAddresses(gateway.service);
  if (published.length > 0) {
    return {
      change: { gatewayAddress: published.join(","), gatewayPort: traffic?.port, probePort: probe?.port },
      guesses: [],
    };
  }
  const gatewayAddress = nodesFor(gateway).map(nodeAddress).filter(present).join(",");
  if (traffic?.nodePort === undefined || gatewayAddress === "") return undefined;
  return {
    change: { gatewayAddress, gatewayPort: traffic.nodePort, probePort: probe?.nodePort },
    guesses: [`That the calling cluster can reach ${gateway.cluster.name}'s nodes at ${gatewayAddress}.`],
  };
}
