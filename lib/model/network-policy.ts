import {
  constant,
  integer,
  list,
  numberOrName,
  optionalSection,
  requiredText,
  section,
  text,
  type Output,
} from "./fields";
import { labelSelector, metadata } from "./metadata";

const peers = list(
  section({
    ipBlock: optionalSection({ cidr: requiredText, except: list(requiredText) }),
    namespaceSelector: labelSelector,
    podSelector: labelSelector,
  }),
);
const ports = list(section({ protocol: text, port: numberOrName, endPort: integer }));

export const networkPolicy = section({
  kind: constant("NetworkPolicy"),
  metadata,
  spec: section({
    podSelector: labelSelector,
    policyTypes: list(requiredText),
    ingress: list(section({ from: peers, ports })),
    egress: list(section({ to: peers, ports })),
  }),
});

export type NetworkPeer = Output<typeof peers>[number];
export type NetworkPort = Output<typeof ports>[number];
