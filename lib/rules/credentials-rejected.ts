import {
  asCode,
  controllerLogs,
  credentialsRef,
  credentialsServer,
  evidence,
  inquiry,
  measuredEvidence,
  onLane,
  present,
  redirectCredentials,
  renewCredentials,
  targetLabel,
  targetNameOf,
  withoutController,
  type Fault,
  type Fix,
  type LinkPath,
  type LinkRule,
  type Rejection,
} from "./kit";

const WORDS: Record<Rejection["reason"], [summary: string, observed: string]> = {
  unauthorized: ["rejects the token of", "401 Unauthorized"],
  forbidden: ["denies a permission to the account of", "403 Forbidden"],
  untrusted: ["has a certificate that does not match the credentials of", "a certificate error"],
};

/** Rancher, Teleport, GKE's Connect gateway and the like take their own tokens, not a ServiceAccount's. */
const MANAGEMENT_PROXY =
  /\/k8s\/clusters\/|connectgateway\.googleapis\.com|\/api\/endpoints\/\d+\/kubernetes|kube-teleport-proxy/;

function relink(path: LinkPath): Fix {
  return inquiry(
    "Link again with working credentials",
    [controllerLogs(path, "The controller logs the API server's response.")],
    [
      `Run ${asCode(`linkerd multicluster link-gen --cluster-name ${targetNameOf(path.link)} --api-server-address URL`)}. Use the target's own API server, with a name from its certificate. Apply the Secrets, and restart the controller.`,
    ],
  );
}

/** Some such proxies do pass a token on, which a mirror shows. */
function throughManagementProxy(path: LinkPath): Fault[] {
  const { source, link, mirrors } = path;
  const server = credentialsServer(source, link) ?? "";
  if (!MANAGEMENT_PROXY.test(server) || mirrors.length > 0 || !source.hasRead("Service")) return [];
  const secret = credentialsRef(link);
  return [
    {
      subject: path.id,
      effect: "risk",
      places: [onLane(path, "api", "service")],
      summary: `Link ${asCode(link.metadata.name)} has no mirror. Its credentials point at a management proxy, not at an API server.`,
      explanation:
        "`link-gen` copies the address from your kubeconfig. A management proxy usually rejects a ServiceAccount's token, and has a different certificate.",
      evidence: [evidence(source, secret, "server (in the kubeconfig)", server, "the target's own API server")],
      fixes: [redirectCredentials(path), relink(path)].filter(present),
    },
  ];
}

export const credentialsRejected: LinkRule = {
  scope: "link",
  code: "credentials-rejected",
  title: "Credentials are rejected",
  reads: { source: [] },
  alsoReads: { source: ["Pod", "Secret"] },
  couldFail: "no mirror",
  check: (path, measurements) => {
    const rejection = measurements.rejection(path);
    if (!rejection) return throughManagementProxy(path);
    const { source, link } = path;
    const [summary, observed] = WORDS[rejection.reason];
    const pod = { kind: "Pod", namespace: link.metadata.namespace, name: rejection.pod };
    return [
      {
        subject: path.id,
        summary: `The API server of ${asCode(targetLabel(path))} ${summary} Link ${asCode(link.metadata.name)}.`,
        ...withoutController(path),
        measuredFrom: "the controller's log",
        evidence: [
          measuredEvidence(source, pod, `log of ${pod.name}`, observed, "no error from the target's API server"),
        ],
        // A new token does not help where the address leads to something else.
        fixes: [(rejection.reason === "untrusted" ? redirectCredentials : renewCredentials)(path), relink(path)].filter(
          present,
        ),
      },
    ];
  },
};
