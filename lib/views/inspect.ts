// What there is to know of a selected hop or edge.
import { present, uniqueBy } from "../collections";
import { worstFirst, type MarkedLane, type NumberedFinding } from "../display/lanes";
import { edgesOf, hopsOf, runsOf, type EdgePart, type HopPart } from "../layout/path-parts";
import type { ObjectRef } from "../model/objects";
import type { Evidence, ProbeReport } from "../model/report";

export interface InspectedObject extends ObjectRef {
  cluster: string;
  key: string;
  /** What the findings on the selected part say of it. Where that has none, what any finding on the path says. */
  evidence: Evidence[];
}

export interface Inspection {
  part: HopPart | EdgePart;
  hops: HopPart[];
  findings: NumberedFinding[];
  probes: ProbeReport[];
  /** The probes and real calls that its findings rest on. */
  measured: Evidence[];
  /** Those that its findings name come first, unless they belong to a hop's neighbour. */
  objects: InspectedObject[];
}

function keyOf({ cluster, kind, namespace, name }: ObjectRef & { cluster: string }): string {
  return [cluster, kind, namespace, name].join("/");
}

/** Branches have hops of one kind, so theirs are told apart by the address that was dialled. */
function isOf({ lane, hop, branch }: HopPart, probe: ProbeReport): boolean {
  if (probe.lane !== lane || probe.hop !== hop.kind) return false;
  return (!branch && hop.kind !== "mirror") || probe.target.host === hop.in.address;
}

export function inspect(
  lanes: MarkedLane[],
  probes: readonly ProbeReport[],
  id: string | undefined,
): Inspection | undefined {
  const runs = lanes.flatMap(runsOf);
  const edges = edgesOf(runs);
  // Links from release 0.1.0 call a second relay by its kind.
  const part = [...hopsOf(runs), ...edges].find(
    (one) => one.id === id || one.id.replace("second-relay", "ingress") === id,
  );
  if (!part) return undefined;
  const isHop = "hop" in part;
  const hops = isHop ? [part] : [part.from, part.to];
  const findingsOn = (some: EdgePart[]): NumberedFinding[] =>
    uniqueBy(
      some.flatMap(({ findings }) => findings),
      ({ number }) => number,
    );
  const findings = worstFirst(
    findingsOn(isHop ? edges.filter(({ from, to }) => from === part || to === part) : [part]),
  );
  const evidenceOf = (some: NumberedFinding[]): Evidence[] => some.flatMap(({ finding }) => finding.evidence);
  // A hop between an error and a warning is red for the error.
  const leading = evidenceOf(findings.filter(({ finding }) => finding.severity === findings[0]?.finding.severity));
  const fields = (findings.length > 0 ? leading : evidenceOf(findingsOn(edges))).filter(({ isProbe }) => !isProbe);
  const own = hops
    .map(({ hop: { cluster, object } }) => cluster !== null && object && { cluster, ...object })
    .filter(present);
  const named = findings.length > 0 ? fields : [];
  const isItsOwn = ({ cluster, namespace }: Evidence): boolean =>
    !isHop || own.some((one) => one.cluster === cluster && one.namespace === namespace);
  return {
    part,
    hops,
    findings,
    probes: probes.filter((probe) => hops.some((hop) => isOf(hop, probe))),
    measured: leading.filter(({ isProbe }) => isProbe),
    objects: uniqueBy([...named.filter(isItsOwn), ...own, ...named], keyOf).map(
      ({ cluster, kind, namespace, name }) => {
        const key = keyOf({ cluster, kind, namespace, name });
        return { cluster, kind, namespace, name, key, evidence: fields.filter((item) => keyOf(item) === key) };
      },
    ),
  };
}
