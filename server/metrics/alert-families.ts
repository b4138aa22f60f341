// What the alerts about a whole Link, lost probers and certificates need to know.
import { groupBy, present } from "@/lib/collections";
import { troublesIn } from "@/lib/incidents/troubles";
import type { ClusterReport, ProbeReport, Report } from "@/lib/model/report";
import { placedCauses } from "@/lib/verdict/placed-causes";
import type { Family, Sample } from "./family";
import { clusterLabel, linkLabels } from "./labels";

function acknowledgedFamily(report: Report): Family {
  const onTraffic = placedCauses(report).filter(
    ({ finding: { severity, edges } }) => severity !== "info" && edges.some(({ lane }) => lane === "traffic"),
  );
  const harmful = new Set(troublesIn(report).flatMap(({ id, status }) => (status === "at-risk" ? [] : id)));
  const accepted = new Set(onTraffic.flatMap(({ finding, links }) => (finding.acknowledged ? links : [])));
  const troubled = new Set(onTraffic.flatMap(({ finding, links }) => (harmful.has(finding.id) ? links : [])));
  return {
    name: "mirrorpath_link_acknowledged",
    help: "1 while a Link's traffic has an acknowledged finding, and no other finding harms that traffic.",
    samples: report.links.map((link) => [linkLabels(link), Number(accepted.has(link) && !troubled.has(link))]),
  };
}

function proberFamily({ links, mirrors }: Report): Family {
  const isUp = (probes: ProbeReport[]): number => Number(probes.some(({ counts, skipped }) => counts && !skipped));
  return {
    name: "mirrorpath_prober_up",
    help: "1 while probes are sent from inside a calling cluster, and 0 while they cannot be.",
    samples: [...groupBy(links, ({ cluster }) => cluster)].flatMap(([cluster, own]) => {
      const here = mirrors.filter((mirror) => mirror.cluster === cluster);
      const unmeshed = own.flatMap(({ probes }) => probes).filter(({ target }) => target.cluster === cluster);
      const meshed = here.map(({ request }) => request).filter(present);
      // Without a prober, the probes of a flat network are not even listed.
      const wantsUnmeshed =
        unmeshed.length > 0 || here.some(({ mode }) => mode === "remote-discovery" || mode === "federated");
      const sample = (prober: string, probes: ProbeReport[]): Sample => [
        { cluster: clusterLabel(cluster), prober },
        isUp(probes),
      ];
      return [wantsUnmeshed && sample("unmeshed", unmeshed), meshed.length > 0 && sample("meshed", meshed)].filter(
        present,
      );
    }),
  };
}

function certificateFamilies({ clusters }: Report): Family[] {
  const samplesOf = (field: Exclude<keyof ClusterReport["certificates"][number], "kind">): Sample[] =>
    clusters.flatMap(({ name, certificates }) =>
      certificates.flatMap(({ kind, [field]: time }): Sample[] =>
        time === null
          ? []
          : [[{ cluster: clusterLabel(name), certificate: kind }, Math.floor(Date.parse(time) / 1000)]],
      ),
    );
  return [
    {
      name: "mirrorpath_certificate_expiry_timestamp_seconds",
      help: "When the trust root or the issuer that is in use expires.",
      samples: samplesOf("expiresAt"),
    },
    {
      name: "mirrorpath_certificate_renewal_due_timestamp_seconds",
      help: "When an issuer's automatic renewal is due.",
      samples: samplesOf("renewalDueAt"),
    },
  ];
}

export function alertFamilies(report: Report): Family[] {
  return [acknowledgedFamily(report), proberFamily(report), ...certificateFamilies(report)];
}
