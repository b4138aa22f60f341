import {
  asCode,
  currentGatewayValues,
  editLink,
  evidence,
  fix,
  gatewayRoutes,
  hostOf,
  isIp,
  LINK_EDIT_DISTURBS,
  listedAsCode,
  onRoute,
  publishedAddresses,
  tunnelFor,
  unique,
  vmAddress,
  type Gateway,
  type LinkRule,
  type Route,
} from "./kit";

/** Names that a cloud makes for its balancers. Nobody can make one of these an alias of another. */
const GENERATED_NAME = /\.(elb(\.[\w-]+)?\.amazonaws\.com(\.cn)?|lb\.appdomain\.cloud)$/;

/** An IP cannot be compared with a balancer's host name, and another name may be an alias of it. */
function isComparable({ entry, ip }: Route, { service, cluster }: Gateway): boolean {
  if (vmAddress(tunnelFor(cluster, service)) !== undefined) return ip !== undefined;
  const published = publishedAddresses(service);
  if (published.length === 0) return service.spec.type === "NodePort" && cluster.hasRead("Node") && ip !== undefined;
  return published.some((address) => (isIp(address) ? ip !== undefined : GENERATED_NAME.test(entry)));
}

export const linkAddressDiffers: LinkRule = {
  scope: "link",
  code: "link-address-differs",
  title: "Address is not the gateway's",
  reads: { source: [], target: ["Service", "Node"] },
  alsoReads: { target: ["Tunnel"] },
  couldFail: "no mirror",
  explains: "any",
  doubtsAddress: true,
  check: (path) => {
    const { source, link, gateway } = path;
    const vm = gateway && tunnelFor(gateway.cluster, gateway.service);
    const onVm = vmAddress(vm);
    // The Service can still publish the operator's former VMs, so its Tunnel is asked first.
    const current =
      gateway &&
      (onVm === undefined ? currentGatewayValues(gateway) : { change: { gatewayAddress: onVm }, guesses: [] });
    if (!gateway || !current) return [];
    const routes = gatewayRoutes(path).filter((route) => route.isExternal && isComparable(route, gateway));
    if (routes.length === 0) return [];
    const strangers = unique(routes.map(({ entry }) => entry));
    const others = unique(
      path.routes.traffic.filter(({ arrival, relays }) => arrival ?? relays.length > 0).map(({ entry }) => entry),
    ).filter((entry) => !strangers.includes(entry));
    const hasGoodEntry = others.length > 0;
    const edit = hasGoodEntry
      ? editLink(path, `Remove ${listedAsCode(strangers)} from the Link.`, { gatewayAddress: others.join(",") })
      : editLink(path, "Put the gateway's current address in the Link.", current.change);
    const isBalanced = onVm !== undefined || publishedAddresses(gateway.service).length > 0;
    return [
      {
        subject: path.id,
        effect: "suspect",
        places: routes.map((route) => onRoute(path, route)),
        summary: `Link ${asCode(link.metadata.name)} uses ${listedAsCode(unique(routes.map(hostOf)))}. The ${isBalanced ? "gateway" : "nodes"} of ${asCode(gateway.cluster.name)} ${isBalanced ? "has" : "have"} no such address.`,
        explanation:
          "A Link stores the gateway's address when it is created, and is never updated. " +
          (onVm === undefined ? "" : "The inlets operator gives the gateway a new address with each new VM. ") +
          "Ignore this if NAT or an external load balancer forwards this address to the gateway. A probe from the calling cluster can confirm this.",
        evidence: [
          evidence(source, link, "spec.gatewayAddress", link.spec.gatewayAddress, current.change.gatewayAddress ?? ""),
          ...(vm && onVm !== undefined
            ? [evidence(gateway.cluster, vm, "status.hostIP", onVm, "the same as in the Link")]
            : []),
        ],
        fixes: [
          fix(
            "Put the gateway's address in the Link",
            LINK_EDIT_DISTURBS,
            [edit],
            hasGoodEntry
              ? []
              : [
                  `${asCode(gateway.cluster.name)} is the intended target cluster. ${path.targetNote}`,
                  ...current.guesses,
                ],
          ),
        ],
      },
    ];
  },
};
