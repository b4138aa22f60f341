import { currentGatewayValues } from "../fixes/gateway";
import { editLink, LINK_EDIT_DISTURBS } from "../fixes/link";
import { describe, fix, inquiry } from "../fixes/steps";
import { isHostName, isIp, splitList } from "../net/ip";
import type { Fix } from "../report/schema";
import { keepsOldEndpoints } from "../trace/paths";
import type { LinkPath } from "../trace/types";
import { evidence, onLane, type LinkRule } from "./rule";

function correctAddress(path: LinkPath): Fix {
  const { source, link, gateway, deadEntries } = path;
  const title = "Correct the Link's address";
  const usable = splitList(link.spec.gatewayAddress).filter(
    (entry) => (isIp(entry) || isHostName(entry)) && !deadEntries.some((dead) => dead.entry === entry),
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

export const linkAddressUnresolved: LinkRule = {
  scope: "link",
  code: "link-address-unresolved",
  title: "Address does not resolve",
  reads: { source: ["Service", "Endpoints"] },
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
        explanation:
          "The controller skips an entry that it cannot resolve. When none resolves, the mirrors keep the Endpoints that were last written, if any.",
        evidence: deadEntries.map(({ entry }) =>
          evidence(source, link, "spec.gatewayAddress", `"${entry}"`, "an IP address, or a host name that resolves"),
        ),
        fixes: [correctAddress(path)],
      },
    ];
  },
};
