// A finding that many mirrors share takes its examples from a few of them. A mirror's page must not show those as its own.
import { uniqueBy } from "../collections";
import { qualifiedName } from "../model/qualified-name";
import type { Evidence, Finding, MirrorReport, Report } from "../model/report";

export function withOwnEvidence(finding: Finding, mirror: MirrorReport | undefined, whole: Report): Finding {
  if (!mirror) return finding;
  const own = qualifiedName(mirror);
  const others = new Set(
    whole.mirrors
      .filter((one) => one.cluster === mirror.cluster && one.findings.includes(finding.id))
      .map(qualifiedName)
      .filter((name) => name !== own),
  );
  const address = mirror.hops.find(({ id }) => id === "mirror")?.in.address;
  const evidence = finding.evidence.flatMap((item): Evidence | [] => {
    if (item.isProbe) return item.field.split(" ").some((word) => others.has(word)) ? [] : item;
    const isOthersAddress =
      item.kind === "Service" &&
      item.field === "spec.clusterIP" &&
      item.cluster === mirror.cluster &&
      others.has(qualifiedName(item));
    return isOthersAddress && address
      ? { ...item, namespace: mirror.namespace, name: mirror.name, observed: address }
      : item;
  });
  return { ...finding, evidence: uniqueBy(evidence, (item) => JSON.stringify(item)) };
}
