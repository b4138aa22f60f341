// What the two rules about an endpoint that kube-proxy cannot forward to share.
import type { LinkPath } from "../../trace/types";
import type { Effect } from "./rule";

export const MESHED_CALLERS_PASS =
  "A meshed caller's proxy dials the address itself, and gets through. An unmeshed caller goes through kube-proxy, and fails here before the gateway can refuse it.";

/** What it means that a probe through kube-proxy failed. With no meshed caller in sight, no call is known to pass. */
export function effectOfFailedForward({ mirrors }: LinkPath): Effect {
  return mirrors.some(({ callers }) => callers.length > 0) ? "risk" : "degrades";
}
