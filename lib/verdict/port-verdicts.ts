// Gives each port of a mirror a status. A fault or a call on one port says nothing of another.
import { NONE } from "../collections";
import type { CallGroup } from "../evidence/traffic/call-groups";
import { verdictOn, type CallVerdict, type MirrorCalls } from "../evidence/traffic/calls";
import type { MirrorReport, PortStatus } from "../model/report";
import { portStatusByCalls } from "./call-verdicts";
import { portStatusOf, type PortVerdict } from "./end-to-end";
import { affectsPort, type Mark } from "./impact";
import type { Verdict } from "./unharmed";

interface JudgedMirror {
  whole: Pick<MirrorReport, "status" | "reason" | "trafficStatus" | "request" | "confirmedBy" | "findings">;
  /** Empty when they are not known. */
  exportedPorts: number[];
  calls: MirrorCalls | undefined;
  /** Empty for a mirror with one port. */
  marks: Mark[];
  /** Where a real request passed. */
  passedPort: number | undefined;
  judgeAlone: (
    port: number,
    groups: CallGroup[],
    byCalls: CallVerdict | undefined,
  ) => Verdict & Pick<MirrorReport, "trafficStatus">;
}

function verdictOf(
  port: number,
  groups: CallGroup[],
  byCalls: CallVerdict | undefined,
  mirror: JudgedMirror,
): PortVerdict {
  const { whole, exportedPorts, calls, marks, passedPort } = mirror;
  const usual = portStatusOf(port, whole, exportedPorts);
  const hasPortFault = marks.some(({ place }) => place.ports);
  if (!calls && !hasPortFault) return usual;
  const isByCalls = whole.confirmedBy === "traffic" || (calls?.verdict === "unclear" && whole.status === "unknown");
  const areCallsFailing = byCalls === "fail" || byCalls === "partly";
  if (!isByCalls && (!hasPortFault || areCallsFailing)) return portStatusByCalls(usual, groups);
  const { status, reason, trafficStatus, confirmedBy } = mirror.judgeAlone(port, groups, byCalls);
  // Measurement outranks inference.
  if (status === "failing" && (byCalls === "pass" || passedPort === port)) return portStatusByCalls(usual, groups);
  const own = { status, reason, trafficStatus };
  return confirmedBy === "traffic"
    ? { port, ...own }
    : portStatusByCalls(portStatusOf(port, { ...own, request: whole.request }, exportedPorts), groups);
}

export function portStatusesOf(ports: number[], mirror: JudgedMirror): PortStatus[] {
  const { whole, exportedPorts, calls, marks } = mirror;
  return ports.map((port) => {
    if (ports.length === 1) return { ...portStatusOf(port, whole, exportedPorts), findings: whole.findings };
    const groups = calls?.groups.filter((group) => group.port === port) ?? NONE;
    const byCalls = groups.length > 0 ? verdictOn(groups) : undefined;
    const own = marks.filter(
      ({ place, fault }) => affectsPort(place, port) && !(fault.rule.scope === "traffic" && byCalls === "pass"),
    );
    const findings =
      own.length === marks.length ? whole.findings : whole.findings.filter((id) => own.some((mark) => mark.id === id));
    return { ...verdictOf(port, groups, byCalls, mirror), findings };
  });
}
