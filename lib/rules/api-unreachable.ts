import {
  asCode,
  controllerLogs,
  credentialsRef,
  credentialsServer,
  evidence,
  failedConnection,
  inquiry,
  isLoopback,
  onRoute,
  redirectCredentials,
  targetNameOf,
  withoutController,
  type Fault,
  type Fix,
  type LinkPath,
  type LinkRule,
  type Route,
} from "./kit";

function unreachable(path: LinkPath, route: Route, summary: string, known?: Fix): Fault {
  const { source, link } = path;
  const secret = credentialsRef(link);
  const { places, ...harm } = withoutController(path);
  return {
    subject: path.id,
    summary,
    ...harm,
    places: [...places.filter(({ lane }) => lane !== "api"), onRoute(path, route)],
    evidence: [
      evidence(
        source,
        secret,
        "server (in the kubeconfig)",
        credentialsServer(source, link),
        `an address that pods in ${source.name} can reach`,
      ),
    ],
    fixes: [
      ...(known ? [known] : []),
      inquiry(
        "Let the controller reach the target's API server",
        [controllerLogs(path, "The controller logs each failed attempt.")],
        [
          `Open that address to the pods of ${asCode(source.name)}. If the address is wrong, run ${asCode(`linkerd multicluster link-gen --cluster-name ${targetNameOf(link)} --api-server-address URL`)} against the target cluster. ` +
            "Then apply the output and restart the controller.",
        ],
      ),
    ],
  };
}

export const apiUnreachable: LinkRule = {
  scope: "link",
  code: "api-unreachable",
  title: "API server is unreachable",
  reads: { source: [] },
  couldFail: "no mirror",
  explains: "any",
  check: (path) =>
    path.routes.api
      .filter(({ entry }) => isLoopback(entry) || ["0.0.0.0", "::"].includes(entry))
      .map((route) =>
        unreachable(
          path,
          route,
          `The credentials of Link ${asCode(path.link.metadata.name)} point at ${asCode(route.entry)}. In a pod, that address is the pod itself.`,
          redirectCredentials(path),
        ),
      ),
  measured: {
    cause: "api",
    check: (path, breaks) => [unreachable(path, breaks[0].route, failedConnection(path, breaks))],
  },
};
