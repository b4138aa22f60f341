// The annotations that an object keeps. Any other may hold a secret, as `last-applied-configuration` does.
import { memoizeByText } from "../memo";
import { isRecord, requiredText } from "./fields";
import * as foreign from "./foreign-keys";
import * as keys from "./linkerd-keys";

export const ACKNOWLEDGE_ANNOTATION = "mirrorpath/acknowledge";
export const REQUEST_ANNOTATION = "mirrorpath/request";

const ANNOTATIONS = new Set([
  keys.REMOTE_NAME,
  keys.REMOTE_RESOURCE_VERSION,
  keys.REMOTE_GATEWAY_IDENTITY,
  keys.GATEWAY_IDENTITY,
  keys.MULTICLUSTER_GATEWAY,
  keys.REMOTE_DISCOVERY,
  keys.LOCAL_DISCOVERY,
  keys.INJECT,
  keys.PROXY_VERSION,
  keys.ENABLE_GATEWAY,
  keys.SKIP_OUTBOUND_PORTS,
  keys.SKIP_SUBNETS,
  keys.SKIP_INBOUND_PORTS,
  keys.DEFAULT_POLICY,
  keys.OPAQUE_PORTS,
  keys.PROBE_PATH,
  REQUEST_ANNOTATION,
  ACKNOWLEDGE_ANNOTATION,
  keys.EXPORTED,
  keys.DISCOVERY_TRUST_DOMAIN,
  keys.DISCOVERY_CLUSTER_DOMAIN,
  foreign.HELM_RELEASE,
  foreign.ARGO_TRACKING_ID,
  foreign.INGRESS_CLASS,
  foreign.HAPROXY_CLASS,
  foreign.AWS_BALANCER_TYPE,
  foreign.TRAEFIK_ROUTE_UPSTREAM,
  ...Object.values(foreign.SERVICE_UPSTREAM),
  ...Object.values(foreign.TAILSCALE_ANNOTATIONS),
]);

const isKeptAnnotation = memoizeByText(
  1000,
  (key) => ANNOTATIONS.has(key) || foreign.BALANCER_STREAM_ANNOTATION.test(key),
);

/** `also` is kept for one kind only, since every pod has it too. */
export function keptAnnotations(annotations: unknown, also?: string): Record<string, string> | undefined {
  if (!isRecord(annotations)) return undefined;
  let kept: Record<string, string> | undefined;
  for (const key in annotations)
    if (key === also || isKeptAnnotation(key)) (kept ??= {})[key] = requiredText.parse(annotations[key]);
  return kept;
}
