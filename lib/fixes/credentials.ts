// Gives a Link new credentials, without touching the Link itself or printing the token.
import { endpointsOf } from "../cluster/endpoints";
import type { ClusterView } from "../cluster/view";
import { credentialsServer, targetNameOf, usesGateway, usualCredentialsName } from "../linkerd/link";
import { controlPlaneNamespace } from "../linkerd/mesh";
import type { Fix } from "../model/report";
import { isLoopback } from "../net/ip";
import { hostPort } from "../net/ports";
import { flatMirrors } from "../trace/mirrors";
import type { LinkPath } from "../trace/types";
import { restartController } from "./controller";
import { shellQuote } from "./shell";
import { fix, kubectlOn, remove, step, type Edit } from "./steps";
import { asCode } from "../text";

/** Both linking commands print the Secrets first, and then the Link. */
const ONLY_SECRETS = String.raw`/^apiVersion: multicluster\.linkerd\.io/,$d`;

function linkerdOn(target: ClusterView): readonly ["linkerd", ...string[]] {
  return ["linkerd", "-L", controlPlaneNamespace(target), "multicluster"];
}

function linkingArguments({ link, controller, gateway }: LinkPath, flags: string[]): string[] {
  const { name, namespace } = gateway?.service.metadata ?? {};
  return [
    controller.chartManaged ? "link-gen" : "link",
    `--cluster-name=${targetNameOf(link)}`,
    `--namespace=${link.metadata.namespace}`,
    ...flags,
    usesGateway(link) ? `--gateway-addresses=${link.spec.gatewayAddress ?? ""}` : "--gateway=false",
    ...(name && namespace ? [`--gateway-name=${name}`, `--gateway-namespace=${namespace}`] : []),
  ];
}

function applySecrets(path: LinkPath, target: ClusterView, flags: string[]): Partial<Edit>[] {
  const steps = [
    step(target, "Save the Secrets from `link-gen` in a shell variable.", [
      "secrets=$(",
      [...linkerdOn(target), ...linkingArguments(path, flags)],
      ` | sed ${shellQuote(ONLY_SECRETS)})`,
    ]),
    step(path.source, "In the same shell, apply the Secrets.", [
      `printf '%s\\n' "$secrets" | `,
      ["kubectl", "apply", "-f", "-"],
    ]),
  ];
  return [{ steps }, restartController(path, " so that it reads the new Secrets")];
}

/** The CLI writes only a Secret of the usual name. */
function targetToLink({ link, target }: LinkPath): ClusterView | undefined {
  return link.spec.clusterCredentialsSecret === usualCredentialsName(link) ? target : undefined;
}

/** Makes a lost Secret again, for the target's usual account. */
export function restoreCredentials(path: LinkPath): Fix | undefined {
  const { source } = path;
  const target = targetToLink(path);
  if (!target) return undefined;
  const known = source.all("Secret").find(({ metadata }) => metadata.name === usualCredentialsName(path.link))?.server;
  return fix(
    "Regenerate the Link's Secrets",
    `Lets ${asCode(source.name)} read the Services and pods of ${asCode(target.name)} again. The Link does not change.`,
    applySecrets(path, target, known ? [`--api-server-address=${known}`] : []),
    known
      ? []
      : [
          `Pods in ${asCode(source.name)} can reach the API server of ${asCode(target.name)} at the address in your kubeconfig. If not, add \`--api-server-address\`.`,
        ],
  );
}

/** An account for this source alone, so that nobody else whose access was revoked gets it back. */
export function renewCredentials(path: LinkPath): Fix | undefined {
  const { source, link } = path;
  const [target, server] = [targetToLink(path), credentialsServer(source, link)];
  // The CLI would put in the address of whoever runs it.
  if (!target || !server) return undefined;
  const { namespace } = link.metadata;
  const words = source.name.toLowerCase().match(/[a-z0-9]+/g) ?? ["source"];
  const account = `linkerd-remote-access-${words.join("-")}`;
  const token = { kind: "Secret", namespace, name: `${account}-token` };
  const steps = [
    step(target, `Create a ServiceAccount for ${asCode(source.name)}.`, [
      [
        ...linkerdOn(target),
        "allow",
        "--ignore-cluster",
        `--namespace=${namespace}`,
        `--service-account-name=${account}`,
      ],
      " | ",
      ["kubectl", "apply", "-f", "-"],
    ]),
    step(target, "Wait for the ServiceAccount's token.", [kubectlOn(token, ["wait"], "--for=jsonpath={.data.token}")]),
  ];
  const hasFlatMirrors = flatMirrors(path).length > 0;
  return fix(
    "Give the Link new credentials",
    `Lets ${asCode(source.name)} read the Services and pods of ${asCode(target.name)} again. Someone may have revoked that on purpose.`,
    [
      {
        steps,
        undo: [remove(target, "Revoke the new token.", token)],
        notes: hasFlatMirrors
          ? ["Restart `linkerd-destination` too. That controller keeps the credentials that it started with."]
          : [],
      },
      ...applySecrets(path, target, [`--service-account-name=${account}`, `--api-server-address=${server}`]),
    ],
  );
}

/** Where the target's API server listens, as its own pods reach it. */
function apiServerOf(target: ClusterView): string | undefined {
  const service = target.get("Service", "default", "kubernetes");
  const { ready: [backend] = [], ports: [port] = [] } = (service && endpointsOf(target, service)) ?? {};
  return backend && port !== undefined && !isLoopback(backend.ip) ? `https://${hostPort(backend.ip, port)}` : undefined;
}

/** For credentials that lead to something other than the API server. */
export function redirectCredentials(path: LinkPath): Fix | undefined {
  const target = targetToLink(path);
  const server = target && apiServerOf(target);
  if (!target || !server) return undefined;
  return fix(
    `Point the Link's credentials at ${asCode(server)}`,
    "Replaces the Link's Secrets and restarts the Link's controller. The Link does not change.",
    applySecrets(path, target, [`--api-server-address=${server}`]),
    [`Pods in ${asCode(path.source.name)} can reach ${asCode(server)}, and your kubeconfig has that server's CA.`],
  );
}
