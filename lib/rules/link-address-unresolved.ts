import {
  agreeing,
  asCode,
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
  named,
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
  "The controller skips an address that it cannot resolve. If no address resolves, the mirrors keep their last Endpoints, if any.";

function correctAddress(path: LinkPath, deadEntries: string[]): Fix {
  const { source, link, gateway } = path;
  const title = "Fix the Link's address";
  const usable = splitList(link.spec.gatewayAddress).filter(
    (entry) => (isIp(entry) || isHostName(entry)) && !deadEntries.includes(entry.toLowerCase()),
  );
  const current = gateway && currentGatewayValues(gateway);
  if (usable.length > 0) {
    return fix(title, LINK_EDIT_DISTURBS, [
      editLink(path, "Keep the addresses that can resolve.", { gatewayAddress: usable.join(",") }),
    ]);
  }
  if (current)
    return fix(
      title,
      LINK_EDIT_DISTURBS,
      [editLink(path, "Put the gateway's address in the Link.", current.change)],
      current.guesses,
    );
  return inquiry(title, [
    describe(
      source,
      "`gatewayAddress` must list IPs or host names, separated by commas. Spaces, ports and schemes are not allowed.",
      link,
    ),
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
      summary: `Gateway ${named("name", names)} ${agreeing(names, "does", "do")} not resolve in ${asCode(source.name)}.`,
      explanation: EXPLANATION,
      evidence: [
        evidence(
          source,
          link,
          "spec.gatewayAddress",
          link.spec.gatewayAddress,
          `a name that resolves in ${source.name}`,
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
        summary: `The address ${asCode(`"${dead.entry}"`)} in Link ${asCode(link.metadata.name)} ${dead.reason}.`,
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
