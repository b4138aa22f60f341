import {
  currentGatewayValues,
  describe,
  editLink,
  evidence,
  fix,
  inquiry,
  isHostName,
  isIp,
  keepsOldEndpoints,
  LINK_EDIT_DISTURBS,
  listed,
  onLane,
  placesOf,
  splitList,
  unique,
  type Break,
  type Fault,
  type Fix,
  type LinkPath,
  type LinkRule,
  type NonEmpty,
} from "./kit";

const EXPLANATION =
  "The controller skips an entry that it cannot resolve. When none resolves, the mirrors keep the Endpoints that were last written, if any.";

function correctAddress(path: LinkPath, deadEntries: string[]): Fix {
  const { source, link, gateway } = path;
  const title = "Correct the Link's address";
  const usable = splitList(link.spec.gatewayAddress).filter(
    (entry) => (isIp(entry) || isHostName(entry)) && !deadEntries.includes(entry.toLowerCase()),
  );
  const current = gateway && currentGatewayValues(gateway);
  if (usable.length > 0) {
    return fix(title, LINK_EDIT_DISTURBS, [
      editLink(path, "Keep the entries that can resolve.", { gatewayAddress: usable.join(",") }),
    ]);
  }
  if (current)
    return fix(
      title,
      LINK_EDIT_DISTURBS,
      [editLink(path, "Give it the gateway's address.", current.change)],
      current.guesses,
    );
  return inquiry(title, [
    describe(source, "gatewayAddress must list IPs or host names, with commas and no spaces, ports or schemes.", link),
  ]);
}

function unknownToDns(path: LinkPath, breaks: NonEmpty<Break>): Fault[] {
  const { source, link, addresses } = path;
  const names = unique(breaks.map(({ result }) => result.target.host));
  const hasFallback = keepsOldEndpoints(path) || addresses.some(({ entry }) => !names.includes(entry));
  return [
    {
      subject: `${path.id}/dns`,
      effect: hasFallback ? "risk" : "breaks",
      places: placesOf(path, breaks),
      summary: `the gateway's name ${listed(names)} does not resolve in ${source.name}`,
      explanation: EXPLANATION,
      evidence: [
        evidence(
          source,
          link,
          "spec.gatewayAddress",
          link.spec.gatewayAddress,
          `a name that ${source.name}'s DNS knows`,
        ),
      ],
      fixes: [correctAddress(path, names)],
    },
  ];
}

export const linkAddressUnresolved: LinkRule = {
  scope: "link",
  code: "link-address-unresolved",
  title: "Address does not resolve",
  reads: { source: [] },
  alsoReads: { source: ["Service", "Endpoints"] },
  measured: { cause: "dns", check: unknownToDns },
  check: (path) => {
    const { source, link, addresses, deadEntries } = path;
    const [dead] = deadEntries;
    if (!dead) return [];
    const hasFallback = addresses.length > 0 || keepsOldEndpoints(path);
    return [
      {
        subject: path.id,
        effect: hasFallback ? "risk" : "breaks",
        places: [onLane(path, "traffic", "endpoints")],
        summary: `the Link's address "${dead.entry}" ${dead.reason}`,
        explanation: EXPLANATION,
        evidence: deadEntries.map(({ entry }) =>
          evidence(source, link, "spec.gatewayAddress", `"${entry}"`, "an IP address, or a host name that resolves"),
        ),
        fixes: [
          correctAddress(
            path,
            deadEntries.map(({ entry }) => entry.toLowerCase()),
          ),
        ],
      },
    ];
  },
};
