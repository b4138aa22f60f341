import { addressIsClusterIp } from "./address-is-cluster-ip";
import { apiUnreachable } from "./api-unreachable";
import { callerNoProxy } from "./caller-no-proxy";
import { certificateExpired } from "./certificate-expired";
import { controllerFailing } from "./controller-failing";
import { controllerNoProxy } from "./controller-no-proxy";
import { credentialsRejected } from "./credentials-rejected";
import { gatewayForeign } from "./gateway-foreign";
import { gatewayNoAddress } from "./gateway-no-address";
import { gatewayNoProxy } from "./gateway-no-proxy";
import { gatewayNotReady } from "./gateway-not-ready";
import { gatewayPolicyDenies } from "./gateway-policy-denies";
import { gatewayPortMissing } from "./gateway-port-missing";
import { linkAddressDiffers } from "./link-address-differs";
import { linkAddressUnresolved } from "./link-address-unresolved";
import { linkDomainWrong } from "./link-domain-wrong";
import { linkIdentityWrong } from "./link-identity-wrong";
import { linkIncomplete } from "./link-incomplete";
import { linkNoController } from "./link-no-controller";
import { linkPortWrong } from "./link-port-wrong";
import { mirrorEndpointsStale } from "./mirror-endpoints-stale";
import { mirrorNoNamespace } from "./mirror-no-namespace";
import { mirrorNotReady } from "./mirror-not-ready";
import { mirrorUnroutable } from "./mirror-unroutable";
import { networkBlocked } from "./network-blocked";
import { networksOmitServices } from "./networks-omit-services";
import { nodeLacksGatewayPod } from "./node-lacks-gateway-pod";
import { probeServicePort } from "./probe-service-port";
import { probeServiceReplaced } from "./probe-service-replaced";
import { proxyConfigStale } from "./proxy-config-stale";
import { proxyRootsStale } from "./proxy-roots-stale";
import { remotePodsUnready } from "./remote-pods-unready";
import { remotePolicyDenies } from "./remote-policy-denies";
import { requestFailed } from "./request-failed";
import { rootsNotShared } from "./roots-not-shared";
import type { Rule } from "./rule";
import { tunnelClientIntercepted } from "./tunnel-client-intercepted";
import { tunnelDisconnected } from "./tunnel-disconnected";
import { tunnelPortAsHttp } from "./tunnel-port-as-http";
import { tunnelPortClosed } from "./tunnel-port-closed";
import { tunnelPortMissing } from "./tunnel-port-missing";
import { tunnelUpstreamWrong } from "./tunnel-upstream-wrong";

export const RULES: readonly Rule[] = [
  addressIsClusterIp,
  apiUnreachable,
  callerNoProxy,
  certificateExpired,
  controllerFailing,
  controllerNoProxy,
  credentialsRejected,
  gatewayForeign,
  gatewayNoAddress,
  gatewayNoProxy,
  gatewayNotReady,
  gatewayPolicyDenies,
  gatewayPortMissing,
  linkAddressDiffers,
  linkAddressUnresolved,
  linkDomainWrong,
  linkIdentityWrong,
  linkIncomplete,
  linkNoController,
  linkPortWrong,
  mirrorEndpointsStale,
  mirrorNoNamespace,
  mirrorNotReady,
  mirrorUnroutable,
  networkBlocked,
  networksOmitServices,
  nodeLacksGatewayPod,
  probeServicePort,
  probeServiceReplaced,
  proxyConfigStale,
  proxyRootsStale,
  remotePodsUnready,
  remotePolicyDenies,
  requestFailed,
  rootsNotShared,
  tunnelClientIntercepted,
  tunnelDisconnected,
  tunnelPortAsHttp,
  tunnelPortClosed,
  tunnelPortMissing,
  tunnelUpstreamWrong,
];
