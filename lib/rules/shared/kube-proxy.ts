// What the two rules about an endpoint that kube-proxy cannot forward to share.
import type { LinkPath } from "../../trace/types";
import type { Effect } from "./rule";

export const MESHED_CALLERS_PASS =
  "Meshed callers are not affected, because their proxies connect to the address directly. Unmeshed callers go through kube-proxy and fail here, before the gateway can reject them.";

/** What it means that a probe through kube-proxy failed. With no meshed caller in sight, no call is known to pass. */
export function effectOfFailedForward({ mirrors }: LinkPath): Effect {
  return mirrors.some(({ callers }) => callers.length > 0) ? "risk" : "degrades";
}
