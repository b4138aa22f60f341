// What /metrics says of real calls. No label names a caller or a pod.
import { groupBy, sumOf } from "@/lib/collections";
import type { CallsReport, Report } from "@/lib/model/report";
import { MOST_MIRROR_SERIES, type Family, type Sample } from "./family";
import { clusterLabel, objectLabel } from "./labels";

const RESULTS: Record<string, (calls: CallsReport) => number | null> = {
  succeeded: ({ failedRatio, applicationErrorRatio, unclearRatio }) =>
    Math.max(0, 1 - (failedRatio ?? 0) - (applicationErrorRatio ?? 0) - (unclearRatio ?? 0)),
  failed: ({ failedRatio }) => failedRatio,
  application_error: ({ applicationErrorRatio }) => applicationErrorRatio,
  unclear: ({ unclearRatio }) => unclearRatio,
};

export function trafficFamilies({ links, mirrors, clusters }: Report): Family[] {
  const linksById = new Map(links.map((link) => [link.id, link]));
  const called = mirrors.flatMap((mirror) => {
    const labels = { cluster: clusterLabel(mirror.cluster), link: objectLabel(linksById.get(mirror.linkId ?? "")) };
    const { calls } = mirror;
    return calls ? { mirror, calls, labels, lost: sumOf(calls.stops, (stop) => stop.callsPerSecond) } : [];
  });
  return [
    {
      name: "mirrorpath_calls_per_second",
      help: "Real calls to mirrors, by how they end.",
      samples: [...groupBy(called, ({ labels }) => JSON.stringify(labels)).values()].flatMap((same) =>
        Object.entries(RESULTS).map(([result, shareOf]): Sample => {
          const rate = sumOf(same, ({ calls }) => calls.callsPerSecond * (shareOf(calls) ?? 0));
          return [{ ...same[0].labels, result }, Number(rate.toPrecision(3))];
        }),
      ),
    },
    {
      name: "mirrorpath_mirror_failing_calls_per_second",
      help: `Real calls that stop on a mirror's path; the worst ${MOST_MIRROR_SERIES} only.`,
      samples: called
        .filter(({ lost }) => lost > 0)
        .sort((a, b) => b.lost - a.lost)
        .slice(0, MOST_MIRROR_SERIES)
        .map(({ mirror, labels, lost }) => [{ ...labels, mirror: objectLabel(mirror) }, lost]),
    },
    {
      name: "mirrorpath_proxies",
      help: "The proxies that may call or serve a mirror: all, those sampled in the last minute, and those that cannot be read.",
      samples: clusters.flatMap(({ name, traffic }) => {
        if (!traffic) return [];
        const counts = {
          all: traffic.pods,
          sampled: traffic.sampledPods,
          unread: sumOf(traffic.unread, ({ pods }) => pods),
        };
        return Object.entries(counts).map(([state, count]): Sample => [{ cluster: clusterLabel(name), state }, count]);
      }),
    },
  ];
}
