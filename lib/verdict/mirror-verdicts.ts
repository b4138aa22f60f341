// Gives each mirror a status, and the reason for it.
import { tcpPortNumbers } from "../cluster/services";
import { NONE, present } from "../collections";
import type { Measurements } from "../evidence/measurements";
import type { CallGroup } from "../evidence/traffic/call-groups";
import type { CallVerdict } from "../evidence/traffic/calls";
import { mirroredCluster } from "../linkerd/mirror";
import { memoize, memoizeByInputs } from "../memo";
import type { ProbeResult } from "../model/probe";
import type { Finding, Hop, Lane, MemberReport, MirrorReport } from "../model/report";
import { homeLabel } from "../trace/mirrors";
import { usesGatewayPath } from "../trace/paths";
import { shownOfCallers, trafficLane } from "../trace/traffic-lane";
import type { LinkPath, MirrorPath } from "../trace/types";
import { mirroredCondition } from "./beliefs";
import { callReports, withoutCalls, withSeenCallers } from "./call-reports";
import { callsToMember, verdictByCalls } from "./call-verdicts";
import type { Doubts } from "./doubts";
import { trafficStatusOf, type LinkLanes } from "./end-to-end";
import { entrancesOf } from "./entrances";
import type { FindingOrder } from "./finding-order";
import { affectsPort, effectOnPort, type Harm, type Impact, type Mark } from "./impact";
import { portStatusesOf } from "./port-verdicts";
import type { ProbedHops } from "./probed-hops";
import { unharmed, type Verdict, withWarning } from "./unharmed";

const BELIEVED_DEAD: Verdict = {
  status: "degraded",
  reason: "Linkerd's own probe of the gateway is failing. No cause was found. Check the log of the Link's controller.",
};

const lastReports = memoizeByInputs<MirrorReport>();
/** For a federated Service, those of the member that its hops show. */
function exportedPortsOf(mirror: MirrorPath, hops: readonly Hop[]): number[] {
  const shown = mirror.members.find((member) =>
    hops.some(({ id, cluster, object }) => id === "service" && object && cluster === homeLabel(member)),
  );
  const { exported } = shown ?? mirror;
  return exported ? tcpPortNumbers(exported) : NONE;
}

export class MirrorVerdicts {
  /** All that the report of an unharmed mirror reads of its Link, the two clusters and the probes. */
  private readonly linkInputs = memoize((link: LinkPath): string => {
    const { id, source, target } = link;
    const { measurements } = this;
    return JSON.stringify([
      [id, source.hasRead("Pod"), source.hasRead("Endpoints"), source.isStale, target?.name, target?.isStale],
      this.probedHops.middleOf(link),
      measurements.seen(link).map((reading) => [reading, measurements.counts(reading.result)]),
      measurements.proofs(link, "traffic")?.[0],
      this.doubts.behindGateway(link),
    ]);
  });

  private readonly isUnharmed = memoize(
    (link: LinkPath) => this.impact.onAllMirrors(link).length === 0 && this.measurements.belief(link)?.alive !== false,
  );

  constructor(
    private readonly order: FindingOrder,
    private readonly impact: Impact,
    private readonly measurements: Measurements,
    private readonly probedHops: ProbedHops,
    private readonly doubts: Doubts,
    private readonly lanesOf: (link: LinkPath) => LinkLanes,
  ) {}

  /**
   * A mirror behind a gateway, with no finding and no doubtful call, keeps its report until its objects or `inputs` change. Whatever else
   * `newReport` comes to read must be added to them, or it will show an old verdict.
   */
  report(mirror: MirrorPath): MirrorReport {
    const { ends, link, exported, callers, namedCaller } = mirror;
    const { measurements } = this;
    const callInputs = measurements.callInputs(mirror);
    const isSingledOut =
      namedCaller.length > 0 || this.impact.singlesOut(mirror) || measurements.request(mirror) !== undefined;
    if (!link || !exported || !usesGatewayPath(mirror) || isSingledOut || !callInputs || !this.isUnharmed(link))
      return this.newReport(mirror);
    const ownInputs = [shownOfCallers(callers), measurements.traffic(mirror), entrancesOf(mirror), ...callInputs];
    return lastReports(ends, [this.linkInputs(link), link.conditions, ...ownInputs], () => this.newReport(mirror));
  }

  private newReport(mirror: MirrorPath): MirrorReport {
    const { source, service, link, mode } = mirror;
    const { measurements } = this;
    const {
      status,
      reason,
      cause = null,
      confirmedBy = null,
      confirmedTo = null,
      hops,
      findings,
    } = this.judged(mirror, measurements.calls(mirror)?.groups);
    const trafficStatus = this.trafficStatus(mirror, { status, hops, findings }, measurements.calls(mirror)?.verdict);
    const result = measurements.request(mirror);
    const request: MirrorReport["request"] = result
      ? { ...result, lane: "traffic", hop: "client", counts: measurements.counts(result) }
      : null;
    const [ports, exportedPorts] = [tcpPortNumbers(service), exportedPortsOf(mirror, hops)];
    const calls = measurements.calls(mirror);
    const marks = findings.length > 0 && ports.length > 1 ? this.impact.onMirror(mirror) : NONE;
    const portStatuses = portStatusesOf(ports, {
      whole: { status, reason, trafficStatus, request, confirmedBy, findings },
      exportedPorts,
      calls,
      marks,
      passedPort: measurements.passedRequest(mirror)?.target.port,
      judgeAlone: (port, groups, byCalls) => {
        const own = this.judged(mirror, groups, port);
        return { ...own, trafficStatus: this.trafficStatus(mirror, own, byCalls) };
      },
    });
    return {
      cluster: source.name,
      namespace: service.metadata.namespace,
      name: service.metadata.name,
      link: link?.link.metadata.name ?? mirroredCluster(service) ?? null,
      linkId: link?.id ?? null,
      mode,
      status,
      reason,
      cause,
      confirmedBy,
      confirmedTo,
      trafficStatus,
      ports,
      portStatuses,
      members: mirror.members.map((member) => this.memberReport(member)),
      reachedThrough: entrancesOf(mirror),
      hops: calls ? withSeenCallers(hops, calls) : hops,
      request,
      linkerd: mirroredCondition(mirror, status),
      ...(calls ? callReports(calls, this.impact.onMirror(mirror)) : withoutCalls(measurements.traffic(mirror))),
      findings,
    };
  }

  private trafficStatus(
    mirror: MirrorPath,
    { status, hops, findings }: Pick<MirrorReport, "status" | "hops" | "findings">,
    calls: CallVerdict | undefined,
  ): MirrorReport["status"] {
    const own = findings.map((id) => this.order.get(id)).filter(present);
    return trafficStatusOf(status, hops, own, mirror.link && this.lanesOf(mirror.link), {
      isInDoubt: this.doubts.about(mirror) !== undefined || (status === "degraded" && !this.proofOf(mirror)),
      calls,
    });
  }

  private memberReport(member: MirrorPath): MemberReport {
    const { status, reason, hops, findings } = this.judged(member, callsToMember(member, this.measurements));
    return {
      cluster: homeLabel(member),
      name: member.exportName.name,
      linkId: member.link?.id ?? null,
      status,
      reason,
      hops,
      findings,
    };
  }

  /** With `port`, for that port alone. */
  private judged(
    mirror: MirrorPath,
    calls: CallGroup[] = NONE,
    port?: number,
  ): Verdict & Pick<MirrorReport, "hops" | "findings"> {
    const { link } = mirror;
    const { measurements } = this;
    const isGatewayed = link && usesGatewayPath(mirror);
    const readings = isGatewayed ? measurements.seen(link) : measurements.atPodsOf(mirror);
    const hops = this.probedHops.withResults(trafficLane(mirror, link ? this.probedHops.middleOf(link) : []), readings);
    const all = this.impact.onMirror(mirror);
    const marks = port === undefined ? all : all.filter(({ place }) => affectsPort(place, port));
    const isBelievedDead = isGatewayed && measurements.belief(link)?.alive === false;
    const verdict =
      this.harmed(mirror, marks, port) ??
      (isBelievedDead
        ? this.believedDead(marks)
        : (verdictByCalls(calls) ?? unharmed(mirror, hops, this.proofOf(mirror), this.doubts.about(mirror))));
    const { status, reason, cause, confirmedBy, confirmedTo } = this.warned(verdict, marks);
    return {
      status,
      reason,
      cause,
      confirmedBy,
      confirmedTo,
      hops,
      findings: this.order.sorted(marks.map(({ id }) => id)),
    };
  }

  private believedDead(marks: Mark[]): Verdict {
    const trouble = this.order.firstOf(marks.filter(({ place }) => place.lane === "api" && place.effect !== "advice"));
    return trouble
      ? {
          status: "degraded",
          reason: `${trouble.summary} Linkerd's own probe of the gateway is failing too.`,
          cause: trouble.id,
        }
      : BELIEVED_DEAD;
  }

  /** A request to a federated Service reaches one member, and does not say which. */
  private proofOf(mirror: MirrorPath): ProbeResult | undefined {
    const { link, members, memberOf } = mirror;
    const request = memberOf ? undefined : this.measurements.passedRequest(mirror);
    if (request) return request;
    if (link && usesGatewayPath(mirror)) return this.measurements.proofs(link, "traffic")?.[0];
    const remote = members.length > 0 ? members.filter((member) => member.link) : [mirror];
    const results = remote.map((one) => this.measurements.atPodsOf(one).map(({ result }) => result));
    const passed = results.every((own) => own.length > 0 && own.every(({ outcome }) => outcome === "passed"));
    return passed ? results[0]?.[0] : undefined;
  }

  /** A warning on the traffic lane leads the reason, unless a worse fault already does. */
  private warned(verdict: Verdict, marks: Mark[]): Verdict {
    if (marks.length === 0 || verdict.status === "failing" || verdict.status === "degraded") return verdict;
    const warnings = marks.filter(({ place }) => place.lane === "traffic" && place.effect !== "advice");
    const isWorking = verdict.status === "working";
    // Our own probe says nothing of a suspected fault that it does not meet.
    const doubt = isWorking && this.order.firstOf(warnings.filter(({ place }) => place.effect === "suspect"));
    if (doubt) {
      const proof =
        verdict.confirmedBy === "traffic" ? "Real calls succeed, but they do" : "A probe passed, but it does";
      return {
        status: "untested",
        reason: `${doubt.summary} ${proof} not test this.`,
        confirmedTo: verdict.confirmedTo,
      };
    }
    // A working mirror shows its proof first, unless the warning is about this very mirror.
    const warning = this.order.firstOf(
      warnings.filter(({ id, place }) => !this.order.get(id)?.acknowledged && (!isWorking || place.mirror)),
    );
    return warning ? { ...verdict, reason: withWarning(warning.summary, verdict.reason) } : verdict;
  }

  private harmed({ memberOf }: MirrorPath, marks: Mark[], port: number | undefined): Verdict | undefined {
    if (marks.length === 0) return undefined;
    // What only degrades a federated Service takes the member itself down.
    const harmOf = ({ place }: Mark): Harm =>
      memberOf && effectOnPort(place, port) === "breaks" ? "down" : this.impact.harmOf(place, port);
    const causing = (lane: Lane, ...harms: Harm[]): Finding | undefined =>
      this.order.firstOf(marks.filter((mark) => mark.place.lane === lane && harms.includes(harmOf(mark))));
    const failing = causing("traffic", "down");
    if (failing) return { status: "failing", reason: failing.summary, cause: failing.id };
    const degrading = causing("traffic", "partial") ?? causing("probe", "down", "partial");
    return degrading && { status: "degraded", reason: degrading.summary, cause: degrading.id };
  }
}
