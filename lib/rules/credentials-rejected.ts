import { present } from "../collections";
import { renewCredentials } from "../fixes/credentials";
import { inquiry } from "../fixes/steps";
import { targetNameOf } from "../linkerd/link";
import type { Rejection } from "../model/metrics";
import { targetLabel } from "../trace/far-end";
import { controllerLogs, withoutController } from "./controller";
import { evidence, type LinkRule } from "./rule";

const WORDS: Record<Rejection["reason"], [summary: string, observed: string]> = {
  unauthorized: ["no longer accepts the token of", "401 Unauthorized"],
  forbidden: ["refuses a right to the account of", "403 Forbidden"],
  untrusted: ["has a certificate that does not fit the credentials of", "a certificate error"],
};

export const credentialsRejected: LinkRule = {
  scope: "link",
  code: "credentials-rejected",
  title: "Credentials are rejected",
  reads: { source: [] },
  check: (path, measurements) => {
    const rejection = measurements.rejection(path);
    if (!rejection) return [];
    const { source, link } = path;
    const [summary, observed] = WORDS[rejection.reason];
    const pod = { kind: "Pod", namespace: link.metadata.namespace, name: rejection.pod };
    const byHand = inquiry(
      "Link again with credentials that work",
      [controllerLogs(path, "The controller logs what the API server said.")].filter(present),
      [
        `Run linkerd multicluster link-gen --cluster-name ${targetNameOf(link)} against the target's own API server, under a name in its certificate. Apply its Secrets, and restart the controller.`,
      ],
    );
    return [
      {
        subject: path.id,
        summary: `the API server of ${targetLabel(path)} ${summary} the Link ${link.metadata.name}`,
        ...withoutController(path),
        measuredFrom: "the controller's log",
        evidence: [evidence(source, pod, "log", observed, "no refusal from the target's API server")],
        // A new token does not help where the address leads to something else.
        fixes: [rejection.reason !== "untrusted" && renewCredentials(path), byHand].filter(present),
      },
    ];
  },
};
