import {
  adaptorPods,
  apexOf,
  asCode,
  backendsOf,
  deploymentOf,
  describe,
  evidence,
  EXPORTED,
  FAILOVER_CONTROLLER,
  failoverOperatorsOf,
  FEDERATED,
  fix,
  groupBy,
  inquiry,
  isAdaptorReady,
  isDown,
  isEmptyMirror,
  isForFailover,
  labelField,
  listedAsCode,
  mirrorsAmong,
  mirrorsByService,
  notRunning,
  onCallsTo,
  present,
  profileCopyOf,
  ROUTE_KINDS,
  setMetadata,
  setWeight,
  splitsOf,
  splitSubject,
  step,
  throughGateway,
  usesGatewayPath,
  watchedLabelOf,
  workloadOf,
  type ClusterRule,
  type Fault,
  type Fix,
  type MirrorPath,
  type MirrorsByService,
  type Split,
  type SplitBackend,
} from "./kit";

type Reason = Pick<Fault, "summary" | "explanation" | "evidence" | "fixes">;

/** The operator would put its own weights back. */
function failOverByHand(split: Split, standbys: SplitBackend[]): Fix {
  const { cluster, object } = split;
  return fix(
    `Send the calls to ${listedAsCode(standbys.map(({ name }) => name))} now`,
    "`linkerd-failover` stops managing this TrafficSplit. Nothing fails back until you undo this.",
    [setMetadata(cluster, object, "labels", { [FAILOVER_CONTROLLER]: null }), setWeight(split, standbys, 1)],
  );
}

function blindToFlatMirrors(split: Split, flat: MirrorPath[]): Reason {
  const { cluster, object } = split;
  const names = listedAsCode(flat.map(({ service }) => service.metadata.name));
  const byLink = [...groupBy(flat, ({ link }) => link)];
  return {
    summary: `The failover operator never gives ${names} a weight in TrafficSplit ${asCode(object.metadata.name)}.`,
    explanation:
      "The operator treats a backend as ready only if it has ready Endpoints. A remote-discovery or federated Service has no Endpoints.",
    evidence: flat.map(({ service }) =>
      evidence(
        cluster,
        service,
        "metadata.name",
        `${service.metadata.name}, which has no Endpoints`,
        "a Service with ready Endpoints",
      ),
    ),
    fixes: [
      ...byLink.map(([link, own]) => link && throughGateway(link, own)).filter(present),
      inquiry(
        "Fail over with a federated Service, or through a gateway",
        [describe(cluster, "Check the TrafficSplit's backends.", object)],
        [
          `From 2.17, label the Service ${asCode(`${FEDERATED}=member`)} in each cluster and call its federated name. That needs no TrafficSplit. Or link with a gateway, and label the export ${asCode(`${EXPORTED}=true`)}.`,
        ],
      ),
    ],
  };
}

function operatorIsDown(split: Split): Reason | undefined {
  const { cluster, object } = split;
  const operators = failoverOperatorsOf(cluster);
  const [operator] = operators;
  const isAbsent = !operator && cluster.provesAbsenceAnywhere("Pod");
  if (operator ? !operators.every(isDown) : !isAbsent) return undefined;
  const look = step(cluster, "Check whether the operator is installed.", [
    ["kubectl", "get", "deployments", "-A", "-l", "linkerd.io/extension=failover"],
  ]);
  return {
    summary: `The failover operator is not running. TrafficSplit ${asCode(object.metadata.name)} cannot fail over.`,
    explanation: "The weights do not change when a backend goes down.",
    ...(operator
      ? notRunning(cluster, operator.pods, deploymentOf(operator), operator.workload)
      : { evidence: [], fixes: [inquiry("Install the `linkerd-failover` chart", [look])] }),
  };
}

/** The operator changes the TrafficSplit, and proxies read only the ServiceProfile that the adaptor makes of it. */
function adaptorIsDown(split: Split): Reason | undefined {
  const { cluster, object } = split;
  const [copy, [pod]] = [profileCopyOf(split), adaptorPods(cluster)];
  const isKnown = pod ?? cluster.provesAbsenceAnywhere("Pod");
  if (!copy || !isKnown || isAdaptorReady(cluster)) return undefined;
  const look = step(cluster, "Check whether the adaptor is installed.", [
    ["kubectl", "get", "deployments", "-A", "-l", "component=smi-adaptor"],
  ]);
  return {
    summary: `The \`linkerd-smi\` adaptor is not running. TrafficSplit ${asCode(object.metadata.name)} cannot fail over.`,
    explanation: "New weights reach the proxies only when the adaptor copies them into the ServiceProfile.",
    ...(pod
      ? notRunning(cluster, [...adaptorPods(cluster)], undefined, workloadOf(pod))
      : { evidence: [], fixes: [inquiry("Install or start the `linkerd-smi` chart", [look])] }),
  };
}

/** The chart has the operator watch only the splits that are labelled with its release's name. */
function labelIsOther({ cluster, object }: Split): Reason | undefined {
  const watched = failoverOperatorsOf(cluster).map(watchedLabelOf);
  const [[wanted], label] = [watched, object.metadata.labels?.[FAILOVER_CONTROLLER]];
  if (!wanted || !watched.every(present) || watched.includes(label ?? "")) return undefined;
  return {
    summary: `The failover operator does not watch TrafficSplit ${asCode(object.metadata.name)}.`,
    explanation: `The operator watches only TrafficSplits with the label ${asCode(`${FAILOVER_CONTROLLER}=${wanted}`)}.`,
    evidence: [evidence(cluster, object, labelField(FAILOVER_CONTROLLER), label, wanted)],
    fixes: [
      fix(
        "Label the TrafficSplit for the operator",
        `The operator starts to set the weights of ${asCode(object.metadata.name)}.`,
        [setMetadata(cluster, object, "labels", { [FAILOVER_CONTROLLER]: wanted })],
      ),
    ],
  };
}

function faultOf(split: Split, mirrors: MirrorsByService): Fault | undefined {
  const { cluster, object, backends, standbys } = split;
  const involved = mirrorsAmong([...backends, ...standbys], mirrors);
  const flat = involved.filter((mirror) => !usesGatewayPath(mirror));
  const reason =
    flat.length > 0
      ? blindToFlatMirrors(split, flat)
      : involved.length > 0 && (operatorIsDown(split) ?? labelIsOther(split) ?? adaptorIsDown(split));
  if (!reason) return undefined;
  const apex = apexOf(split);
  // With no weight at all, calls go to the Service itself. split-backend-empty reports a weighted backend that is empty.
  const isDue = backends.length === 0 && !!apex && backendsOf(cluster, apex)?.ready.length === 0;
  const ready = standbys.filter(({ service }) => {
    const mirror = mirrors.get(service);
    return mirror && !isEmptyMirror(mirror);
  });
  const weights = [...backends, ...standbys].map(({ name, weight = 0 }) => `${name}=${weight}`).join(",");
  return {
    subject: splitSubject(split),
    effect: isDue ? "degrades" : "risk",
    places: (flat.length > 0 ? flat : involved).map((mirror) => onCallsTo(mirror, "mirror")),
    summary: reason.summary,
    explanation: `${reason.explanation}${isDue ? ` ${asCode(split.apex.name)} has no ready pod, so calls to it fail now.` : ""}`,
    evidence: [
      evidence(cluster, object, "spec.backends", weights, "weights that follow the backends"),
      ...reason.evidence,
    ],
    fixes: [...(isDue && ready.length > 0 ? [failOverByHand(split, ready)] : []), ...reason.fixes],
  };
}

export const failoverStuck: ClusterRule = {
  scope: "cluster",
  code: "failover-stuck",
  title: "Failover does not work",
  reads: { source: ["Service"] },
  alsoReads: { source: [...ROUTE_KINDS, "ConfigMap", "Deployment", "Endpoints", "Pod"] },
  couldFail: "no mirror",
  showsInCalls: "never",
  check: ({ cluster, mirrors }) =>
    splitsOf(cluster)
      .filter(isForFailover)
      .map((split) => faultOf(split, mirrorsByService(mirrors)))
      .filter(present),
};
