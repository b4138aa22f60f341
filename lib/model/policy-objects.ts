// The fields of Linkerd's policy kinds that say who may call a port.
import {
  constant,
  flag,
  list,
  numberOrName,
  optionalSection,
  requiredText,
  section,
  text,
  type Output,
} from "./fields";
import { labelSelector, metadata } from "./metadata";

const reference = section({ kind: requiredText, name: requiredText, namespace: text });
const networks = list(section({ cidr: requiredText, except: list(requiredText) }));

export const POLICY_FIELDS = {
  Server: section({
    kind: constant("Server"),
    metadata,
    spec: section({ podSelector: labelSelector, port: numberOrName, proxyProtocol: text, accessPolicy: text }),
  }),
  AuthorizationPolicy: section({
    kind: constant("AuthorizationPolicy"),
    metadata,
    spec: section({ targetRef: reference, requiredAuthenticationRefs: list(reference) }),
  }),
  MeshTLSAuthentication: section({
    kind: constant("MeshTLSAuthentication"),
    metadata,
    spec: section({ identities: list(requiredText), identityRefs: list(reference) }),
  }),
  NetworkAuthentication: section({ kind: constant("NetworkAuthentication"), metadata, spec: section({ networks }) }),
  ServerAuthorization: section({
    kind: constant("ServerAuthorization"),
    metadata,
    spec: section({
      server: section({ name: text, selector: labelSelector }),
      client: section({
        networks,
        unauthenticated: flag,
        meshTLS: optionalSection({
          unauthenticatedTLS: flag,
          identities: list(requiredText),
          serviceAccounts: list(section({ name: requiredText, namespace: text })),
        }),
      }),
    }),
  }),
};

export type PolicyReference = Output<typeof reference>;
export type PolicyNetworks = Output<typeof networks>;
