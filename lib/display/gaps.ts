// What was not read or checked, in sentences for any screen.
import { present } from "../collections";
import type { ClusterReport, Notice } from "../model/report";
import { asCode, plural } from "../text";
import type { GapLine } from "../verdict/gap-lines";

export function noticesOf(clusters: readonly ClusterReport[]): Notice[] {
  return clusters.flatMap(({ notice, targetNotice }) => [notice, targetNotice]).filter(present);
}

export function gapText({ cluster, reason, permission, codes }: GapLine): string {
  const needs = permission ? ` Needs ${permission}.` : "";
  return `${plural(codes.length, "rule")} not checked in ${asCode(cluster)}: ${reason.replace(/\.$/, "")}.${needs}`;
}
