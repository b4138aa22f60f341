// Gives a Link new credentials, without touching the Link itself or printing the token.
import type { ClusterView } from "../cluster/view";
import { credentialsServer, targetNameOf, usesGateway } from "../linkerd/link";
import { meshOf } from "../linkerd/mesh";
import type { Fix } from "../report/schema";
import type { LinkPath } from "../trace/types";
import { shellQuote } from "./shell";
import { fix, kubectlOn, remove, restart, step } from "./steps";

/** Both linking commands print the Secrets first, and then the Link. */
const ONLY_SECRETS = String.raw`/^apiVersion: multicluster\.linkerd\.io/,$d`;

function linkingArguments({ source, link, controller, gateway }: LinkPath, account: string): string[] {
  const server = credentialsServer(source, link);
  const { name, namespace } = gateway?.service.metadata ?? {};
  return [
    controller.chartManaged ? "link-gen" : "link",
    `--cluster-name=${targetNameOf(link)}`,
    `--namespace=${link.metadata.namespace}`,
    `--service-account-name=${account}`,
    ...(server ? [`--api-server-address=${server}`] : []),
    usesGateway(link) ? `--gateway-addresses=${link.spec.gatewayAddress ?? ""}` : "--gateway=false",
    ...(name && namespace ? [`--gateway-name=${name}`, `--gateway-namespace=${namespace}`] : []),
  ];
}

/** An account for this source alone, so that nobody else whose access was revoked gets it back. */
export function renewCredentials(path: LinkPath, target: ClusterView): Fix {
  const { source, link, controller } = path;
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
      [...linkerd, ...linkingArguments(path, account)],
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
