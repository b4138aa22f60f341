import { isNamedBy, type MirrorId } from "@/lib/model/mirror-id";
import type { Report } from "@/lib/model/report";
import { narrowed } from "@/lib/verdict/narrow";
import type { Reply } from "./reply";

/** The part of the report that is about one mirror. Only a cluster whose Services were read can lack it. */
export function oneMirror(report: Report, id: MirrorId): Reply<Report> {
  const part = narrowed(report, (mirror) => isNamedBy(id, mirror));
  if (part.mirrors.length > 0) return { value: part };
  const cluster = report.clusters.find(({ name }) => name === id.cluster);
  if (!cluster) return { status: 404, problem: "No cluster of that name is read." };
  return cluster.reads.Service === "read"
    ? { status: 404, problem: "That cluster has no such mirror." }
    : { status: 503, problem: "There is no current list of that cluster's Services, so the mirror may exist." };
}
