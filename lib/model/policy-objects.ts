// The fields of Linkerd's policy kinds that say who may call a port.
import * as z from "zod";
import { flag, list, numberOrName, optionalSection, requiredText, section, text } from "./lenient";
import { labelSelector, metadata } from "./metadata";

const reference = section({ kind: requiredText, name: requiredText, namespace: text });
const networks = list(section({ cidr: requiredText, except: list(requiredText) }));

export const POLICY_SCHEMAS = {
  Server: z.object({
    kind: z.literal("Server"),
    metadata,
    spec: section({ podSelector: labelSelector, port: numberOrName, proxyProtocol: text, accessPolicy: text }),
  }),
  AuthorizationPolicy: z.object({
    kind: z.literal("AuthorizationPolicy"),
    metadata,
    spec: section({ targetRef: reference, requiredAuthenticationRefs: list(reference) }),
  }),
  MeshTLSAuthentication: z.object({
    kind: z.literal("MeshTLSAuthentication"),
    metadata,
    spec: section({ identities: list(requiredText), identityRefs: list(reference) }),
  }),
  NetworkAuthentication: z.object({ kind: z.literal("NetworkAuthentication"), metadata, spec: section({ networks }) }),
  ServerAuthorization: z.object({
    kind: z.literal("ServerAuthorization"),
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

export const POLICY_KINDS = Object.keys(POLICY_SCHEMAS) as (keyof typeof POLICY_SCHEMAS)[];

export type PolicyReference = z.output<typeof reference>;
export type PolicyNetworks = z.output<typeof networks>;
