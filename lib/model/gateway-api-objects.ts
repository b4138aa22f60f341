// The fields of Gateways, and of the kinds that say how an implementation dials its backends.
import { constant, flag, integer, list, optionalSection, requiredText, section, text } from "./fields";
import { metadata, selectorFields } from "./metadata";

const custom = { apiVersion: requiredText, metadata };
const referenceFields = { kind: text, namespace: text, name: requiredText };
const reference = optionalSection(referenceFields);

const gateway = section({
  kind: constant("Gateway"),
  ...custom,
  spec: section({
    gatewayClassName: text,
    infrastructure: optionalSection({ parametersRef: reference }),
    listeners: list(
      section({
        name: requiredText,
        port: integer,
        protocol: text,
        hostname: text,
        tls: optionalSection({ mode: text }),
        allowedRoutes: section({ namespaces: section({ from: text }) }),
      }),
    ),
  }),
  status: section({
    addresses: list(section({ value: requiredText })),
    listeners: list(section({ name: requiredText, attachedRoutes: integer })),
  }),
});

const gatewayClass = section({
  kind: constant("GatewayClass"),
  ...custom,
  spec: section({ controllerName: text, parametersRef: reference }),
});

const envoyProxy = section({
  kind: constant("EnvoyProxy"),
  ...custom,
  spec: section({ routingType: text, mergeType: text, mergeGateways: flag }),
});

const backendTrafficPolicy = section({
  kind: constant("BackendTrafficPolicy"),
  ...custom,
  spec: section({
    routingType: text,
    targetRef: reference,
    targetRefs: list(section(referenceFields)),
    targetSelectors: list(section({ kind: text, ...selectorFields })),
  }),
});

export const GATEWAY_API_FIELDS = {
  Gateway: gateway,
  GatewayClass: gatewayClass,
  EnvoyProxy: envoyProxy,
  BackendTrafficPolicy: backendTrafficPolicy,
};
