import { constant, isRecord, list, optionalList, Field, requiredText, section, text } from "./fields";
import { identity, labelSelector } from "./metadata";

const serviceStatus = section({
  remoteRef: section({ name: requiredText, namespace: requiredText }),
  conditions: list(section({ status: requiredText, reason: text })),
});

/** Of the managed fields only the time is kept at which something other than the status was last written. */
const metadata = section({
  ...identity,
  creationTimestamp: text,
  changedAt: text,
  managedFields: list(section({ subresource: text, time: text })),
}).transform(({ managedFields, changedAt, ...rest }) => ({
  ...rest,
  changedAt:
    managedFields
      .flatMap(({ subresource, time }) => (subresource || !time ? [] : [time]))
      .sort()
      .at(-1) ?? changedAt,
}));

const STRINGS = [
  "targetClusterName",
  "targetClusterDomain",
  "targetClusterLinkerdNamespace",
  "clusterCredentialsSecret",
  "gatewayAddress",
  "gatewayPort",
  "gatewayIdentity",
];
const PROBE_STRINGS = ["path", "port", "period", "timeout", "failureThreshold"];

/** The API server drops a null, and refuses any other type. */
function nonStringsIn(record: unknown, keys: string[]): string[] {
  return isRecord(record) ? keys.filter((key) => typeof (record[key] ?? "") !== "string") : [];
}

/** Reading makes text of a number, so the fields that were not text are noted first. */
function withNonStrings(raw: unknown): unknown {
  if (!isRecord(raw) || !isRecord(raw.spec)) return raw;
  const nonStrings = [
    ...nonStringsIn(raw.spec, STRINGS),
    ...nonStringsIn(raw.spec.probeSpec, PROBE_STRINGS).map((key) => `probeSpec.${key}`),
  ];
  return nonStrings.length > 0 ? { ...raw, nonStrings } : raw;
}

const fields = section({
  kind: constant("Link"),
  apiVersion: requiredText,
  metadata,
  spec: section({
    targetClusterName: text,
    targetClusterDomain: text,
    targetClusterLinkerdNamespace: text,
    clusterCredentialsSecret: text,
    gatewayAddress: text,
    gatewayPort: text,
    gatewayIdentity: text,
    probeSpec: section({ path: text, port: text, period: text, timeout: text, failureThreshold: text }),
    selector: labelSelector,
    remoteDiscoverySelector: labelSelector,
    federatedServiceSelector: labelSelector,
    excludedLabels: optionalList(requiredText),
    excludedAnnotations: optionalList(requiredText),
  }),
  nonStrings: optionalList(requiredText),
  status: section({ mirrorServices: list(serviceStatus), federatedServices: optionalList(serviceStatus) }),
});

export const link = new Field((raw) => fields.parse(withNonStrings(raw)));
