import { linkSelects } from "../cluster/selectors";
import { present } from "../collections";
import { usesGateway } from "../linkerd/link";
import { EXPORTED } from "../model/linkerd-keys";
import type { Fix } from "../model/report";
import type { LinkPath, MirrorPath } from "../trace/types";
import { remakeMirrors } from "./controller";
import { setMetadata } from "./metadata";
import { fix } from "./steps";
import { asCode } from "../text";

/** Turns remote-discovery mirrors into mirrors behind the gateway, if the Link has one. */
export function throughGateway(path: LinkPath, mirrors: MirrorPath[]): Fix | undefined {
  const { link, target, gateway } = path;
  const label = { [EXPORTED]: "true" };
  const own = mirrors.filter(({ memberOf }) => !memberOf);
  const exports = own.map(({ exported }) => exported).filter(present);
  const isPossible =
    gateway &&
    usesGateway(link) &&
    linkSelects(link.spec.selector, label) &&
    !linkSelects(link.spec.remoteDiscoverySelector, label);
  if (!target || !isPossible || exports.length === 0) return undefined;
  return fix(
    `Use the gateway of ${asCode(target.name)}`,
    "Recreates the mirrors. The exported pods then see the gateway's identity instead of the caller's.",
    [...exports.map((service) => setMetadata(target, service, "labels", label)), ...remakeMirrors(path, own)],
  );
}
