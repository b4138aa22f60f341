// The labels, annotations and names by which Linkerd marks its objects.

export const EXPORTED = "mirror.linkerd.io/exported";
export const FEDERATED = "mirror.linkerd.io/federated";
export const MIRRORED_SERVICE = "mirror.linkerd.io/mirrored-service";
export const MIRRORED_GATEWAY = "mirror.linkerd.io/mirrored-gateway";
export const CLUSTER_NAME = "mirror.linkerd.io/cluster-name";
export const HEADLESS_PARENT = "mirror.linkerd.io/headless-mirror-svc-name";
export const REMOTE_NAME = "mirror.linkerd.io/remote-svc-fq-name";
export const REMOTE_RESOURCE_VERSION = "mirror.linkerd.io/remote-resource-version";
export const REMOTE_GATEWAY_IDENTITY = "mirror.linkerd.io/remote-gateway-identity";
export const GATEWAY_IDENTITY = "mirror.linkerd.io/gateway-identity";
export const PROBE_PATH = "mirror.linkerd.io/probe-path";
export const MULTICLUSTER_GATEWAY = "mirror.linkerd.io/multicluster-gateway";
export const REMOTE_DISCOVERY = "multicluster.linkerd.io/remote-discovery";
export const LOCAL_DISCOVERY = "multicluster.linkerd.io/local-discovery";
export const DISCOVERY_CLUSTER_NAME = "multicluster.linkerd.io/cluster-name";
export const DISCOVERY_TRUST_DOMAIN = "multicluster.linkerd.io/trust-domain";
export const DISCOVERY_CLUSTER_DOMAIN = "multicluster.linkerd.io/cluster-domain";

export const INJECT = "linkerd.io/inject";
export const CREATED_BY = "linkerd.io/created-by";
export const PROXY_VERSION = "linkerd.io/proxy-version";
export const CONTROL_PLANE_COMPONENT = "linkerd.io/control-plane-component";
export const EXTENSION = "linkerd.io/extension";
export const ADMISSION_WEBHOOKS = "config.linkerd.io/admission-webhooks";
export const FAILOVER_CONTROLLER = "failover.linkerd.io/controlled-by";
export const ENABLE_GATEWAY = "config.linkerd.io/enable-gateway";
export const SKIP_OUTBOUND_PORTS = "config.linkerd.io/skip-outbound-ports";
export const SKIP_SUBNETS = "config.linkerd.io/skip-subnets";
export const SKIP_INBOUND_PORTS = "config.linkerd.io/skip-inbound-ports";
export const DEFAULT_POLICY = "config.linkerd.io/default-inbound-policy";
export const OPAQUE_PORTS = "config.linkerd.io/opaque-ports";

export const PROXY_CONTAINER = "linkerd-proxy";
export const INIT_CONTAINER = "linkerd-init";
export const PROFILE_NETWORKS_ENV = "LINKERD2_PROXY_DESTINATION_PROFILE_NETWORKS";
export const LOCAL_NAME_ENV = "LINKERD2_PROXY_IDENTITY_LOCAL_NAME";
export const DEFAULT_POLICY_ENV = "LINKERD2_PROXY_INBOUND_DEFAULT_POLICY";
export const TRUST_ANCHORS_ENV = "LINKERD2_PROXY_IDENTITY_TRUST_ANCHORS";
export const GATEWAY_SUFFIXES_ENV = "LINKERD2_PROXY_INBOUND_GATEWAY_SUFFIXES";

export const CONFIG_MAP = "linkerd-config";
export const ROOTS_CONFIG_MAP = "linkerd-identity-trust-roots";
export const ROOTS_KEY = "ca-bundle.crt";
export const CREDENTIALS_TYPE = "mirror.linkerd.io/remote-kubeconfig";
export const CREDENTIALS_PREFIX = "cluster-credentials-";
export const ISSUER_SECRET = "linkerd-identity-issuer";
export const LEASE_PREFIX = "service-mirror-write-";

export const CONTROLLER_COMMAND = "service-mirror";
export const HEADLESS_FLAG = "-enable-headless-services";

export const DATA_PORT_NAME = "mc-gateway";
export const PROBE_PORT_NAME = "mc-probe";
export const PROXY_INBOUND_PORT = 4143;
export const PROXY_ADMIN_PORT = 4191;
export const GATEWAY_ALPN = "transport.l5d.io/v1";
export const CONTROLLER_METRICS_PORT = 9999;
