import { present } from "../collections";
import { isNodeReady, nodeAddress } from "../cluster/nodes";
import { publishedAddresses } from "../cluster/services";
import type { Gateway } from "../linkerd/gateway";
import type { Node } from "../model/objects";
import type { Fix } from "../model/report";
import type { LinkPath } from "../trace/types";
import { editLink, LINK_EDIT_DISTURBS, type LinkChange } from "./link";
import { fix } from "./steps";
import { asCode } from "../text";

const MOST_NODES = 3;

/** Nodes that can take the gateway's NodePorts: with `externalTrafficPolicy: Local`, only those that host it. */
function nodesFor({ cluster, service, pods }: Gateway): Node[] {
  const hosts = ({ metadata }: Node): boolean => pods.some(({ spec }) => spec.nodeName === metadata.name);
  return cluster
    .all("Node")
    .filter((node) => isNodeReady(node) && (service.spec.externalTrafficPolicy !== "Local" || hosts(node)))
    .slice(0, MOST_NODES);
}

interface LinkValues {
  change: LinkChange;
  guesses: string[];
}

/** Node addresses are a guess: callers may need others. */
function currentNodePortValues(gateway: Gateway): LinkValues | undefined {
  const { traffic, probe } = gateway.ports;
  const gatewayAddress = nodesFor(gateway).map(nodeAddress).filter(present).join(",");
  if (traffic?.nodePort === undefined || gatewayAddress === "") return undefined;
  return {
    change: { gatewayAddress, gatewayPort: traffic.nodePort, probePort: probe?.nodePort },
    guesses: [
      `The calling cluster can reach the nodes of ${asCode(gateway.cluster.name)} at ${asCode(gatewayAddress)}.`,
    ],
  };
}

/** The address and ports that a Link made today would get. */
export function currentGatewayValues(gateway: Gateway): LinkValues | undefined {
  const { traffic, probe } = gateway.ports;
  const published = publishedAddresses(gateway.service);
  if (published.length === 0) return currentNodePortValues(gateway);
  return {
    change: { gatewayAddress: published.join(","), gatewayPort: traffic?.port, probePort: probe?.port },
    guesses: [],
  };
}

export function throughNodePorts(path: LinkPath, gateway: Gateway): Fix | undefined {
  const values = currentNodePortValues(gateway);
  if (!values) return undefined;
  const edit = editLink(path, "Put the node addresses and NodePorts in the Link.", values.change);
  return fix("Use the gateway's NodePorts for now", LINK_EDIT_DISTURBS, [edit], values.guesses);
}
