import {
  asCode,
  calledPorts,
  describe,
  dnsNameOf,
  evidence,
  fix,
  hasChange,
  HTTP_ROUTED_BY_POLICY,
  inquiry,
  isAdaptorReady,
  listed,
  listedAsCode,
  meshOf,
  mirrorsAmong,
  mirrorsByService,
  onCallsTo,
  overridesRoutes,
  only,
  portList,
  present,
  profileOf,
  ROUTE_KINDS,
  setRoutePort,
  splitByProfile,
  splitSubject,
  step,
  takesAllCalls,
  tcpPortNumbers,
  tcpPorts,
  whyIgnored,
  writtenSplits,
  type ClusterRule,
  type Fault,
  type Fix,
  type Ignored,
  type Profile,
  type RouteObject,
  type Service,
  type Split,
} from "./kit";

type Reason = Pick<Fault, "explanation" | "evidence" | "fixes"> & { because: string };

/** A proxy chooses between routes and a ServiceProfile when it first calls a Service, and keeps that until it is idle. */
function restartNotes({ cluster, apex }: Split, profile: Profile | undefined): string[] {
  const isFollowed = !!profile && overridesRoutes(profile, { isHttp: true });
  if (isFollowed || hasChange(meshOf(cluster)?.version, HTTP_ROUTED_BY_POLICY) === false) return [];
  return [
    `A caller starts to follow the ServiceProfile once it has had no connection to ${asCode(apex.name)} for some seconds. Restart callers that never pause.`,
  ];
}

function byProfile(split: Split, profile: Profile | undefined, note: string): Fix | undefined {
  // A ServiceProfile has one split for all calls to a Service.
  const isOneRule = !split.parent || (split.object as RouteObject).spec.rules.length === 1;
  if (split.backends.length === 0 || !isOneRule || !takesAllCalls(split)) return undefined;
  return fix(
    "Split the calls with a ServiceProfile",
    `Calls to ${asCode(split.apex.name)} start to go to ${listedAsCode(split.backends.map(({ name }) => name))}, with these weights.`,
    [splitByProfile(split, profile), { notes: [...restartNotes(split, profile), note] }],
  );
}

function withoutAdaptor(split: Split, profile: Profile | undefined): Reason {
  const { cluster, object, apex } = split;
  const isStale = !!profile?.spec.dstOverrides.length;
  const ref = profile ?? { kind: "ServiceProfile", namespace: apex.namespace, name: dnsNameOf(cluster, apex) };
  return {
    because: isStale
      ? "The ServiceProfile has different weights."
      : "No ServiceProfile was generated from the TrafficSplit.",
    explanation:
      "From 2.12, Linkerd does not read TrafficSplits. The `linkerd-smi` extension copies each TrafficSplit into a ServiceProfile. " +
      (isAdaptorReady(cluster)
        ? "The adaptor is running, but has not copied this TrafficSplit."
        : "No ready `smi-adaptor` pod was found."),
    evidence: [
      evidence(
        cluster,
        object,
        "spec.backends",
        listed(split.backends.map(({ name }) => name)),
        "copied by linkerd-smi",
      ),
      evidence(
        cluster,
        ref,
        "spec.dstOverrides",
        isStale ? "different weights" : undefined,
        "the TrafficSplit's backends",
      ),
    ],
    fixes: [
      byProfile(
        split,
        profile,
        "Later changes to the TrafficSplit, such as those by Flagger or `linkerd-failover`, need `linkerd-smi`.",
      ),
      inquiry(
        "Run the `linkerd-smi` adaptor",
        [
          step(cluster, "Check whether the adaptor is installed.", [
            ["kubectl", "get", "pods", "-A", "-l", "component=smi-adaptor"],
          ]),
        ],
        ["If the adaptor is missing, install the `linkerd-smi` chart. Otherwise read the adaptor's log."],
      ),
    ].filter(present),
  };
}

function behindProfile(split: Split, route: RouteObject, profile: Profile): Reason {
  const { cluster } = split;
  return {
    because: `${asCode(split.apex.name)} has a ServiceProfile.`,
    explanation:
      "When a ServiceProfile has routes or `dstOverrides`, proxies follow the ServiceProfile and ignore the Service's routes.",
    evidence: [
      evidence(cluster, route, "spec.parentRefs", split.apex.name, "a Service without a ServiceProfile"),
      evidence(cluster, profile, "metadata.name", profile.metadata.name, "absent"),
    ],
    fixes: [
      profile.spec.dstOverrides.length === 0 &&
        byProfile(split, profile, "The route's own filters and timeouts still do not apply."),
      inquiry("Move the ServiceProfile's settings to routes", [
        describe(
          cluster,
          "Move the retries, timeouts and weights to routes. Then delete the ServiceProfile and restart the callers.",
          profile,
        ),
      ]),
    ].filter(present),
  };
}

function onAbsentPort(split: Split, apex: Service): Reason {
  const { cluster, object, parent: { index = 0, port = 0 } = {} } = split;
  const ports = tcpPorts(apex);
  const meant = (ports.find(({ targetPort }) => targetPort === port) ?? only(ports))?.port;
  const title = "Attach the route to a port of the Service";
  return {
    because: `${asCode(apex.metadata.name)} has no port ${port}.`,
    explanation: "The port in a route's `parentRefs` is the Service's port, not the pods' port.",
    evidence: [
      evidence(cluster, object, `spec.parentRefs[${index}].port`, port, meant ?? listed(tcpPortNumbers(apex))),
    ],
    fixes: [
      meant === undefined
        ? inquiry(title, [describe(cluster, `Choose from ${portList(tcpPortNumbers(apex))}.`, object)])
        : fix(title, "Calls to that port start to follow the route.", [
            setRoutePort(split, `/spec/parentRefs/${index}`, port, meant),
          ]),
    ],
  };
}

function reasonOf(split: Split, ignored: Ignored): Reason {
  const { cluster, object, apex } = split;
  const reading = (title: string, text: string): Fix[] => [inquiry(title, [describe(cluster, text, object)])];
  switch (ignored.why) {
    case "no-profile":
    case "profile-differs":
      return withoutAdaptor(split, ignored.profile);
    case "profile-wins":
      return behindProfile(split, object as RouteObject, ignored.profile);
    case "parent-port":
      return onAbsentPort(split, ignored.apex);
    case "too-old": {
      const version = meshOf(cluster)?.version;
      return {
        because: `Linkerd supports such a route only from 2.${ignored.since}.`,
        explanation: `${asCode(cluster.name)} runs ${version ? asCode(version) : "an older release"}.`,
        evidence: [evidence(cluster, object, "kind", object.kind, "a ServiceProfile")],
        fixes: [
          byProfile(split, profileOf(split), `Or upgrade Linkerd to 2.${ignored.since} or later.`),
          ...reading("Upgrade Linkerd", `The route applies from 2.${ignored.since}.`),
        ].filter(present),
      };
    }
    case "headless":
      return {
        because: `${asCode(apex.name)} is headless.`,
        explanation:
          "Callers of a headless Service connect to its pods directly, so their proxies never see the Service.",
        evidence: [
          evidence(cluster, object, "spec.parentRefs", apex.name, "a Service with a ClusterIP"),
          evidence(cluster, ignored.apex, "spec.clusterIP", "None", "a ClusterIP"),
        ],
        fixes: reading("Attach the route to a Service with a ClusterIP", "Callers must use that Service's name."),
      };
    case "no-service":
      return {
        because: `Service ${asCode(apex.name)} does not exist.`,
        explanation: "A route applies only to calls to its parent Service.",
        evidence: [evidence(cluster, object, "spec.parentRefs", apex.name, `a Service in ${apex.namespace}`)],
        fixes: reading(
          "Attach the route to the Service that callers use",
          "Fix the parent's name, or create that Service.",
        ),
      };
    case "opaque":
      return {
        because: `${asCode(apex.name)} is opaque on ${portList(calledPorts(split).map(({ port = 0 }) => port))}.`,
        explanation:
          "A proxy does not read requests on an opaque port. Only a TCPRoute or a ServiceProfile can split that port.",
        evidence: [
          evidence(cluster, object, "kind", object.kind, "TCPRoute"),
          evidence(
            cluster,
            ignored.apex,
            "spec.ports[].port",
            `${listed(calledPorts(split).map(({ port = 0 }) => port))}, opaque`,
            "an HTTP port",
          ),
        ],
        fixes: [
          byProfile(split, profileOf(split), "The ServiceProfile splits connections, not requests."),
          ...reading(
            "Treat the port as HTTP",
            "If the port carries HTTP, set its `appProtocol` to `http` in the Service.",
          ),
        ].filter(present),
      };
    case "older-route":
      return {
        because: `The older ${object.kind} ${asCode(ignored.route.metadata.name)} matches the same calls.`,
        explanation: "When routes match a call equally well, the oldest route wins.",
        evidence: [evidence(cluster, ignored.route, "spec.parentRefs", apex.name, "one route for all calls")],
        fixes: [
          inquiry("Merge the two routes", [
            describe(
              cluster,
              `Move the backends of ${asCode(object.metadata.name)} into this route, or delete this route.`,
              ignored.route,
            ),
          ]),
        ],
      };
    case "not-accepted":
      return {
        because: `Linkerd has not accepted the route (${asCode(ignored.reason)}).`,
        explanation: "Proxies follow only routes that the policy controller marks as `Accepted`.",
        evidence: [
          evidence(cluster, object, "status.parents[].conditions[Accepted]", `False: ${ignored.reason}`, "True"),
        ],
        fixes: reading(
          "Find out why the route is not accepted",
          "`NoMatchingParent` means that the Service is missing. `RouteReasonConflicted` means that the Service has a route of another kind.",
        ),
      };
  }
}

export const splitNotInEffect: ClusterRule = {
  scope: "cluster",
  code: "split-not-in-effect",
  title: "Split is not in effect",
  reads: { source: ["Service"] },
  alsoReads: { source: [...ROUTE_KINDS, "ConfigMap", "Pod"] },
  couldFail: "no mirror",
  showsInCalls: "never",
  check: ({ cluster, mirrors }) =>
    writtenSplits(cluster).flatMap((split): Fault[] => {
      const ignored = whyIgnored(split);
      const involved = ignored ? mirrorsAmong([...split.backends, ...split.standbys], mirrorsByService(mirrors)) : [];
      if (!ignored || involved.length === 0) return [];
      const { because, ...reason } = reasonOf(split, ignored);
      const { kind, metadata } = split.object;
      return [
        {
          subject: splitSubject(split),
          effect: "risk",
          places: involved.map((mirror) => onCallsTo(mirror, "mirror")),
          summary: `${kind} ${asCode(metadata.name)} does not send calls to ${listedAsCode(involved.map(({ service }) => service.metadata.name))}. ${because}`,
          ...reason,
        },
      ];
    }),
};
