import { addressIsClusterIp } from "./address-is-cluster-ip";
import { anchorRotation } from "./anchor-rotation";
import { apiUnreachable } from "./api-unreachable";
import { balancerAltersStream } from "./balancer-alters-stream";
import { balancerNoBackends } from "./balancer-no-backends";
import { callerNoProxy } from "./caller-no-proxy";
import { callerWrongName } from "./caller-wrong-name";
import { callsFailing } from "./calls-failing";
import { callsRejected } from "./calls-rejected";
import { certificateExpired } from "./certificate-expired";
import { connectionsDropped } from "./connections-dropped";
import { controllerFailing } from "./controller-failing";
import { controllerNoProxy } from "./controller-no-proxy";
import { credentialsMissing } from "./credentials-missing";
import { credentialsRejected } from "./credentials-rejected";
import { destinationFailing } from "./destination-failing";
import { discoverySecretInvalid } from "./discovery-secret-invalid";
import { exportNotSelected } from "./export-not-selected";
import { failoverStuck } from "./failover-stuck";
import { federatedMemberAbsent } from "./federated-member-absent";
import { federatedPortsDiffer } from "./federated-ports-differ";
import { flatNetworkUnroutable } from "./flat-network-unroutable";
import { gatewayForeign } from "./gateway-foreign";
import { gatewayLoop } from "./gateway-loop";
import { gatewayNoAddress } from "./gateway-no-address";
import { gatewayNoProxy } from "./gateway-no-proxy";
import { gatewayNotReady } from "./gateway-not-ready";
import { gatewayPolicyDenies } from "./gateway-policy-denies";
import { gatewayPortMissing } from "./gateway-port-missing";
import { headlessFlattened } from "./headless-flattened";
import { headlessHostMissing } from "./headless-host-missing";
import { headlessNoHostnames } from "./headless-no-hostnames";
import { ingressBypassesService } from "./ingress-bypasses-service";
import { issuerNotTrusted } from "./issuer-not-trusted";
import { linkAddressDiffers } from "./link-address-differs";
import { linkAddressUnresolved } from "./link-address-unresolved";
import { linkDomainWrong } from "./link-domain-wrong";
import { linkIdentityWrong } from "./link-identity-wrong";
import { linkIncomplete } from "./link-incomplete";
import { linkNoController } from "./link-no-controller";
import { linkPortWrong } from "./link-port-wrong";
import { linkTypeWrong } from "./link-type-wrong";
import { linkVersionSkew } from "./link-version-skew";
import { mirrorEndpointsStale } from "./mirror-endpoints-stale";
import { mirrorMissing } from "./mirror-missing";
import { mirrorNameInvalid } from "./mirror-name-invalid";
import { mirrorNoNamespace } from "./mirror-no-namespace";
import { mirrorNotReady } from "./mirror-not-ready";
import { mirrorOrphaned } from "./mirror-orphaned";
import { mirrorPruned } from "./mirror-pruned";
import { mirrorUnroutable } from "./mirror-unroutable";
import { networkBlocked } from "./network-blocked";
import { networksOmitServices } from "./networks-omit-services";
import { nodeLacksGatewayPod } from "./node-lacks-gateway-pod";
import { opaquePortUnmarked } from "./opaque-port-unmarked";
import { podRangesOverlap } from "./pod-ranges-overlap";
import { probeServicePort } from "./probe-service-port";
import { probeServiceReplaced } from "./probe-service-replaced";
import { proxyConfigStale } from "./proxy-config-stale";
import { proxyEndpointsStale } from "./proxy-endpoints-stale";
import { proxyRootsStale } from "./proxy-roots-stale";
import { remotePodsUnready } from "./remote-pods-unready";
import { remotePolicyDenies } from "./remote-policy-denies";
import { remoteServiceUnroutable } from "./remote-service-unroutable";
import { requestFailed } from "./request-failed";
import { rootsNotShared } from "./roots-not-shared";
import type { Rule } from "./shared/rule";
import { routeBypassesService } from "./route-bypasses-service";
import { socketLbRewrite } from "./socket-lb-rewrite";
import { splitBackendEmpty } from "./split-backend-empty";
import { splitNoWeight } from "./split-no-weight";
import { splitNotInEffect } from "./split-not-in-effect";
import { splitPortUndefined } from "./split-port-undefined";
import { tunnelClientIntercepted } from "./tunnel-client-intercepted";
import { tunnelDisconnected } from "./tunnel-disconnected";
import { tunnelPortAsHttp } from "./tunnel-port-as-http";
import { tunnelPortClosed } from "./tunnel-port-closed";
import { tunnelPortMissing } from "./tunnel-port-missing";
import { tunnelUpstreamWrong } from "./tunnel-upstream-wrong";
import { versionsUnsupported } from "./versions-unsupported";

export const RULES: readonly Rule[] = [
  addressIsClusterIp,
  anchorRotation,
  apiUnreachable,
  balancerAltersStream,
  balancerNoBackends,
  callerNoProxy,
  callerWrongName,
  certificateExpired,
  connectionsDropped,
  controllerFailing,
  controllerNoProxy,
  credentialsMissing,
  credentialsRejected,
  destinationFailing,
  discoverySecretInvalid,
  exportNotSelected,
  failoverStuck,
  federatedMemberAbsent,
  federatedPortsDiffer,
  flatNetworkUnroutable,
  gatewayForeign,
  gatewayLoop,
  gatewayNoAddress,
  gatewayNoProxy,
  gatewayNotReady,
  gatewayPolicyDenies,
  gatewayPortMissing,
  headlessFlattened,
  headlessHostMissing,
  headlessNoHostnames,
  ingressBypassesService,
  issuerNotTrusted,
  linkAddressDiffers,
  linkAddressUnresolved,
  linkDomainWrong,
  linkIdentityWrong,
  linkTypeWrong,
  linkIncomplete,
  linkNoController,
  linkPortWrong,
  linkVersionSkew,
  mirrorEndpointsStale,
  mirrorMissing,
  mirrorNameInvalid,
  mirrorNoNamespace,
  mirrorNotReady,
  mirrorOrphaned,
  mirrorPruned,
  mirrorUnroutable,
  networkBlocked,
  networksOmitServices,
  nodeLacksGatewayPod,
  opaquePortUnmarked,
  podRangesOverlap,
  probeServicePort,
  probeServiceReplaced,
  proxyConfigStale,
  proxyRootsStale,
  remotePodsUnready,
  remotePolicyDenies,
  remoteServiceUnroutable,
  requestFailed,
  rootsNotShared,
  routeBypassesService,
  socketLbRewrite,
  splitBackendEmpty,
  splitNoWeight,
  splitNotInEffect,
  splitPortUndefined,
  tunnelClientIntercepted,
  tunnelDisconnected,
  tunnelPortAsHttp,
  tunnelPortClosed,
  tunnelPortMissing,
  tunnelUpstreamWrong,
  versionsUnsupported,
  // The last of these takes the failures that the others leave.
  callsRejected,
  proxyEndpointsStale,
  callsFailing,
];
