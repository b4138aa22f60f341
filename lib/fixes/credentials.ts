// Gives a Link new credentials, without touching the Link itself or printing the token.
import { credentialsServer, targetNameOf, usesGateway, usualCredentialsName } from "../linkerd/link";
import { meshOf } from "../linkerd/mesh";
import type { Fix } from "../report/schema";
import type { LinkPath } from "../trace/types";
import { shellQuote } from "./shell";
import { fix, kubectlOn, remove, restart, step } from "./steps";

/** Both linking commands print the Secrets first, and then the Link. */
const ONLY_SECRETS = String.raw`/^apiVersion: multicluster\.linkerd\.io/,$d`;

function linkingArguments({ link, controller, gateway }: LinkPath, account: string, server: string): string[] {
  const { name, namespace } = gateway?.service.metadata ?? {};
  return [
    controller.chartManaged ? "link-gen" : "link",
    `--cluster-name=${targetNameOf(link)}`,
    `--namespace=${link.metadata.namespace}`,
    `--service-account-name=${account}`,
    `--api-server-address=${server}`,
    usesGateway(link) ? `--gateway-addresses=${link.spec.gatewayAddress ?? ""}` : "--gateway=false",
    ...(name && namespace ? [`--gateway-name=${name}`, `--gateway-namespace=${namespace}`] : []),
  ];
}

/** An account for this source alone, so that nobody else whose access was revoked gets it back. */
export function renewCredentials(path: LinkPath): Fix | undefined {
  const { source, link, target, controller } = path;
  const server = credentialsServer(source, link);
  // The CLI would put in the address of whoever runs it, and writes only a Secret of the usual name.
  if (!target || !server || link.spec.clusterCredentialsSecret !== usualCredentialsName(link)) return undefined;
  const { namespace } = link.metadata;
  const account = `linkerd-remote-access-${
    source.name
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "source"
  }`;
  const token = { kind: "Secret", namespace, name: `${account}-token` };
  const linkerd = ["linkerd", "-L", meshOf(target)?.namespace ?? "linkerd", "multicluster"] as const;
  const steps = [
    step(target, `Make an account for ${source.name}.`, [
      [...linkerd, "allow", "--ignore-cluster", `--namespace=${namespace}`, `--service-account-name=${account}`],
      " | ",
      ["kubectl", "apply", "-f", "-"],
    ]),
    step(target, "Wait for its token.", [kubectlOn(token, ["wait"], "--for=jsonpath={.data.token}")]),
    step(target, "Keep the new Secrets in a shell variable.", [
      "secrets=$(",
      [...linkerd, ...linkingArguments(path, account, server)],
      ` | sed ${shellQuote(ONLY_SECRETS)})`,
    ]),
    step(source, "In the same shell, apply them.", [`printf '%s\\n' "$secrets" | `, ["kubectl", "apply", "-f", "-"]]),
    ...(controller.workload
      ? [restart(source, "Restart the controller, so that it reads them.", controller.workload)]
      : []),
  ];
  const hasFlatMirrors = path.mirrors.some(({ mode }) => mode === "remote-discovery");
  return fix(
    "Give the Link new credentials",
    `${source.name} can read the Services and pods of ${target.name} again. Someone may have revoked that on purpose.`,
    [
      {
        steps,
        undo: [remove(target, "Revoke the new token.", token)],
        notes: hasFlatMirrors
          ? ["Restart linkerd-destination too: it keeps the credentials that it started with."]
          : [],
      },
    ],
  );
}
