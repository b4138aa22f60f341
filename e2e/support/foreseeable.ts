import type { Hop, Report, Status } from "@/lib/model/report";

function laneOf({ status, hops }: { status: Status; hops: Hop[] }): object {
  return {
    status: status === "working" ? "untested" : status,
    hops: hops.map((hop) => `${hop.kind} ${hop.in.port} > ${hop.out.port}`),
  };
}

/** What a fix's preview must have in common with what then happens. It cannot know new IPs, or that a probe will pass. */
export function foreseeableOf({ findings, mirrors, links }: Report): object {
  return {
    findings: findings.map(({ code, severity }) => `${severity} ${code}`),
    mirrors: mirrors.map((mirror) => ({ name: mirror.name, ...laneOf(mirror) })),
    probeLanes: links.map(({ lanes: { probe } }) => probe && laneOf(probe)),
  };
}
