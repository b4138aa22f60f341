// Reads from each controller's log whether the target's API server rejects it. No text of the log is kept.
import { present } from "@/lib/collections";
import { controllerOf, linkId } from "@/lib/linkerd/link";
import type { Rejection } from "@/lib/model/metrics";
import type { Pod } from "@/lib/model/objects";
import type { Source } from "../source";
import { liveLinks } from "./live-links";

/** A controller that is rejected tries again within a minute. */
const RECENT_SECONDS = 70;
const CONTAINERS = ["controller", "service-mirror"];

/** Other lines quote whole objects, whose annotations can say anything. */
const QUOTES_OBJECTS = /Received: |Got (updated )?link/;
const FAILED_CALL =
  /(cannot connect to|cannot initialize) api for target cluster|unable to create cluster watcher|failed to (list|watch)/i;
const RECOVERED = /caches synced/;
const REASONS: [Rejection["reason"], RegExp][] = [
  ["unauthorized", /Unauthorized|asked for the client to provide credentials/],
  ["forbidden", /is forbidden|not authorized to access/],
  ["untrusted", /x509: /],
];

export function reasonInLog(log: string, { metadata, spec }: Pod): Rejection["reason"] | undefined {
  // The controller's own cluster can refuse it too, and then names its own account.
  const ownAccount = `serviceaccount:${metadata.namespace}:${spec.serviceAccountName ?? "default"}\\"`;
  const lines = log.split("\n").filter((line) => !QUOTES_OBJECTS.test(line) && !line.includes(ownAccount));
  const last = lines.findLast((line) => FAILED_CALL.test(line) || RECOVERED.test(line)) ?? "";
  return REASONS.find(([, pattern]) => pattern.test(last))?.[0];
}

export async function readRejections(source: Source): Promise<Rejection[]> {
  const reads = liveLinks(source).flatMap(({ cluster, link }) =>
    controllerOf(cluster, link).pods.map(async (pod) => {
      const container = pod.spec.containers.find(({ name }) => CONTAINERS.includes(name))?.name;
      if (container === undefined) return undefined;
      // Without the right to read logs, this is just not shown.
      const log = await source.readLog(cluster.name, pod, container, RECENT_SECONDS).catch(() => "");
      const reason = reasonInLog(log, pod);
      return reason && { link: linkId(cluster, link), pod: pod.metadata.name, reason, at: new Date().toISOString() };
    }),
  );
  return (await Promise.all(reads)).filter(present);
}
