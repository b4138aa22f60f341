import {
  asCode,
  clusterDomainOf,
  currentGatewayValues,
  describe,
  editLink,
  evidence,
  fix,
  gatewayIdentityOf,
  inquiry,
  keepsOldEndpoints,
  LINK_EDIT_DISTURBS,
  linkPort,
  linkSelects,
  listedAsCode,
  onLane,
  present,
  targetNameOf,
  unique,
  usesGateway,
  usesGatewayPath,
  usualCredentialsName,
  type Fix,
  type Lane,
  type LinkChange,
  type LinkPath,
  type LinkRule,
} from "./kit";

interface Gap {
  key: keyof LinkChange;
  field: string;
  observed: string | undefined;
  lane: Lane;
}

function needsGateway({ link, mirrors, target }: LinkPath): boolean {
  return (
    usesGateway(link) ||
    mirrors.some(usesGatewayPath) ||
    (target?.all("Service") ?? []).some(
      ({ metadata }) =>
        linkSelects(link.spec.selector, metadata.labels) &&
        !linkSelects(link.spec.remoteDiscoverySelector, metadata.labels),
    )
  );
}

function gapsOf(path: LinkPath): Gap[] {
  const { link } = path;
  const { spec } = link;
  const empty = (
    key:
      "targetClusterName" | "targetClusterDomain" | "clusterCredentialsSecret" | "gatewayAddress" | "gatewayIdentity",
    lane: Lane,
  ): Gap | false => !spec[key] && { key, field: key, observed: spec[key], lane };
  const ofGateway: (Gap | false)[] = [
    empty("gatewayAddress", "traffic"),
    !linkPort(link, "traffic") && {
      key: "gatewayPort",
      field: "gatewayPort",
      observed: spec.gatewayPort,
      lane: "traffic",
    },
    empty("gatewayIdentity", "traffic"),
    empty("targetClusterDomain", "traffic"),
    !linkPort(link, "probe") && {
      key: "probePort",
      field: "probeSpec.port",
      observed: spec.probeSpec.port,
      lane: "probe",
    },
    !spec.probeSpec.path && { key: "probePath", field: "probeSpec.path", observed: spec.probeSpec.path, lane: "probe" },
  ];
  return [
    ...(needsGateway(path) ? ofGateway : []),
    empty("targetClusterName", "api"),
    empty("clusterCredentialsSecret", "api"),
  ].filter(present);
}

function fillIn(path: LinkPath, gaps: Gap[]): Fix {
  const { source, link, target, gateway } = path;
  const current = gateway && currentGatewayValues(gateway);
  const known: LinkChange = {
    targetClusterName: link.metadata.name,
    clusterCredentialsSecret: usualCredentialsName(link),
    targetClusterDomain: target && clusterDomainOf(target),
    gatewayIdentity: gateway && gatewayIdentityOf(gateway),
    probePath: "/ready",
    ...current?.change,
  };
  if (gaps.some(({ key }) => known[key] === undefined)) {
    return inquiry(
      "Regenerate the Link",
      [describe(source, "Check what the Link contains now.", link)],
      [
        `Run ${asCode(`linkerd multicluster link-gen --cluster-name ${targetNameOf(link)}`)} (\`link\` before 2.18) against the target cluster. Apply the output to ${asCode(source.name)}.`,
      ],
    );
  }
  const change: LinkChange = Object.fromEntries(gaps.map(({ key }) => [key, known[key]]));
  // A controller does not probe without a period, which is link-version-skew's once the rest is there.
  if (gaps.some(({ lane }) => lane === "probe")) change.probePeriod = link.spec.probeSpec.period ?? "3s";
  const guesses = [
    ...("gatewayAddress" in change ? (current?.guesses ?? []) : []),
    ...gaps
      .filter(({ lane, key }) => lane === "api" || key === "probePath")
      .map(({ field, key }) => `${asCode(field)} has its usual value, ${asCode(String(known[key]))}.`),
  ];
  return fix("Fill in the Link", LINK_EDIT_DISTURBS, [editLink(path, "Add the missing fields.", change)], guesses);
}

export const linkIncomplete: LinkRule = {
  scope: "link",
  code: "link-incomplete",
  title: "Link is incomplete",
  reads: { source: [] },
  alsoReads: { target: ["Service"] },
  check: (path) => {
    const gaps = gapsOf(path);
    if (gaps.length === 0) return [];
    const { source, link } = path;
    const lanes = unique(gaps.map(({ lane }) => lane));
    const mayStillFlow = lanes.includes("traffic") && keepsOldEndpoints(path);
    return [
      {
        subject: path.id,
        effect: mayStillFlow ? "risk" : "breaks",
        places: lanes.map((lane) => onLane(path, lane, lane === "api" ? "service" : "endpoints")),
        summary: `Link ${asCode(link.metadata.name)} has no usable ${listedAsCode(gaps.map(({ field }) => field))}.`,
        explanation: `The API server accepts a Link with missing fields, but the controller needs them.${mayStillFlow ? " The mirrors keep their last Endpoints, which may still work." : ""}`,
        evidence: gaps.map(({ field, observed, key }) =>
          evidence(
            source,
            link,
            `spec.${field}`,
            observed,
            key.endsWith("Port") ? "a port from 1 to 65535" : "a value",
          ),
        ),
        fixes: [fillIn(path, gaps)],
      },
    ];
  },
};
