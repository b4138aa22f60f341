import {
  annotationField,
  asCode,
  concatenated,
  CONTROLLER_RESTART_DISTURBS,
  describe,
  effectOfNoMirror,
  evidence,
  FEDERATED,
  federatedName,
  fix,
  indexBy,
  inquiry,
  isHeadless,
  isMirror,
  kubectlOn,
  labelList,
  lacksNamespace,
  LOCAL_DISCOVERY,
  LONGEST_NAME,
  onExport,
  onMirror,
  ownerNotes,
  present,
  qualifiedName,
  refOf,
  REMOTE_DISCOVERY,
  restart,
  restartController,
  selectedPods,
  step,
  subjectOf,
  targetNameOf,
  type ClusterPaths,
  type ClusterRule,
  type ClusterView,
  type Fault,
  type Fix,
  type LinkPath,
  type MirrorPath,
  type Place,
  type Service,
  type Step,
} from "./kit";

const LOCAL_CONTROLLER = "linkerd-local-service-mirror";

/** A Service that asks to be a member. The local one has no Link. */
interface Candidate {
  home: ClusterView;
  service: Service;
  path?: LinkPath;
}

function candidatesOf({ cluster, links, mirrors }: ClusterPaths): Candidate[] {
  const remote = links.flatMap((path) =>
    path.exports
      .filter(
        ({ mode, mirror, mirrorName, service }) =>
          mode === "federated" &&
          !mirror &&
          mirrorName.length <= LONGEST_NAME &&
          !lacksNamespace(path, service.metadata.namespace),
      )
      .flatMap(({ service }) => (path.target ? [{ home: path.target, service, path }] : [])),
  );
  const joined = new Set(concatenated(mirrors.map(({ members }) => members)).map(({ exported }) => exported));
  const local = cluster
    .all("Service")
    .filter(
      (service) => service.metadata.labels?.[FEDERATED] === "member" && !isMirror(service) && !joined.has(service),
    );
  return [...remote, ...local.map((service) => ({ home: cluster, service }))];
}

/** A ClusterIP cannot be added in place. The Service goes through a pipe, since a snapshot lacks some of its fields. */
function giveClusterIp(home: ClusterView, service: Service): Fix {
  const title = "Give the member a ClusterIP";
  if (selectedPods(home, service).some(({ spec }) => spec.subdomain === service.metadata.name)) {
    const advice =
      "A StatefulSet needs this Service to stay headless. Use another Service as the member, with the same name in every cluster.";
    return inquiry(title, [describe(home, advice, service)]);
  }
  const remake = (text: string, clusterIP: "None" | null): Step =>
    step(home, text, [
      kubectlOn(
        service,
        ["patch"],
        "--dry-run=client",
        "-o",
        "json",
        "--type=merge",
        "-p",
        JSON.stringify({ spec: { clusterIP, clusterIPs: null } }),
      ),
      " | ",
      ["kubectl", "replace", "--force", "-f", "-"],
    ]);
  return fix(
    title,
    `Deletes and recreates Service ${asCode(service.metadata.name)}. Its name then resolves to one address instead of to each pod.`,
    [
      {
        steps: [remake("Recreate the Service without `clusterIP: None`.", null)],
        undo: [remake("Make the Service headless again.", "None")],
        notes: ownerNotes(home, refOf(service), "remove `clusterIP: None`"),
      },
    ],
  );
}

function join({ home, service, path }: Candidate): Fix {
  if (isHeadless(service)) return giveClusterIp(home, service);
  const local = home.all("Deployment").find(({ metadata }) => metadata.name === LOCAL_CONTROLLER);
  const title = "Restart the controller so that it adds the member";
  if (path)
    return fix(title, CONTROLLER_RESTART_DISTURBS, [
      restartController(path, ` of Link ${asCode(path.link.metadata.name)}`),
    ]);
  return local
    ? fix(title, CONTROLLER_RESTART_DISTURBS, [
        { steps: [restart(home, "Restart the controller for local members.", local)] },
      ])
    : inquiry(title, [
        describe(
          home,
          `${asCode(LOCAL_CONTROLLER)} adds local members, and comes with the multicluster chart from 2.17. Check that it is running.`,
          service,
        ),
      ]);
}

function faultOf(cluster: ClusterView, candidate: Candidate, federated: MirrorPath | undefined): Fault | undefined {
  const { home, service, path } = candidate;
  const { namespace, name } = service.metadata;
  const onFederated: Place | undefined = federated && { ...onMirror(federated, "service"), link: path };
  const isKnown = federated !== undefined || (path !== undefined && cluster.provesAbsence("Service", namespace));
  if (!isKnown) return undefined;
  const key = path ? REMOTE_DISCOVERY : LOCAL_DISCOVERY;
  return {
    subject: `${cluster.name}/${subjectOf(home, service)}`,
    effect: federated || !path ? "risk" : effectOfNoMirror(path),
    places: [onFederated, path && onExport(path, service)].filter(present),
    summary: `Member ${asCode(qualifiedName(service))} in ${asCode(home.name)} is missing from ${asCode(federatedName(name))} in ${asCode(cluster.name)}.`,
    explanation: `The Service is labelled as a member. ${isHeadless(service) ? "A headless Service cannot join a federated Service." : "The controller has not added the member. The controller may be down, or two controllers may have written at once and lost the entry."} Calls from ${asCode(cluster.name)} never reach the member's pods.`,
    evidence: [
      isHeadless(service)
        ? evidence(home, service, "spec.clusterIP", "None", "a ClusterIP")
        : evidence(
            home,
            service,
            "metadata.labels",
            labelList(service.metadata.labels),
            "a matching entry in the federated Service",
          ),
      evidence(
        cluster,
        { kind: "Service", namespace, name: federatedName(name) },
        annotationField(key),
        federated?.service.metadata.annotations?.[key],
        path ? `also ${name}@${targetNameOf(path.link)}` : name,
      ),
    ],
    fixes: [join(candidate)],
  };
}

export const federatedMemberAbsent: ClusterRule = {
  scope: "cluster",
  code: "federated-member-absent",
  title: "Member is missing",
  reads: { source: ["Service"] },
  alsoReads: { source: ["Namespace"], target: ["Service"] },
  couldFail: "no mirror",
  showsInCalls: "never",
  check: (paths, measurements) => {
    const candidates = candidatesOf(paths);
    if (candidates.length === 0) return [];
    const byName = indexBy(paths.mirrors, ({ service }) => qualifiedName(service));
    return candidates
      .filter(({ service }) => isHeadless(service) || !measurements.isRecent(service.metadata.creationTimestamp))
      .map((candidate) => {
        const { namespace, name } = candidate.service.metadata;
        return faultOf(paths.cluster, candidate, byName.get(`${namespace}/${federatedName(name)}`));
      })
      .filter(present);
  },
};
