// Pods keep the settings that they were injected with, so these read the pod and not the install values.
import { isLive } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import type { Container, Pod } from "../model/objects";
import { splitList } from "../net/ip";
import * as keys from "./keys";
import { meshOf } from "./mesh";

/** Native sidecars sit among the init containers. */
export function proxyOf({ spec }: Pod): Container | undefined {
  const isProxy = ({ name }: Container): boolean => name === keys.PROXY_CONTAINER;
  return spec.containers.find(isProxy) ?? spec.initContainers.find(isProxy);
}

export function isMeshed(pod: Pod): boolean {
  return proxyOf(pod) !== undefined;
}

export function meshedPods(cluster: ClusterView, namespace: string): Pod[] {
  return cluster.inNamespace("Pod", namespace).filter((pod) => isLive(pod) && isMeshed(pod));
}

export function proxyEnv(pod: Pod, name: string): string | undefined {
  return proxyOf(pod)?.env.find((variable) => variable.name === name)?.value;
}

export function proxyVersion(pod: Pod): string | undefined {
  return pod.metadata.annotations?.[keys.PROXY_VERSION] || /:([^:/@]+)(?:@|$)/.exec(proxyOf(pod)?.image ?? "")?.[1];
}

export function profileNetworks(pod: Pod): string[] | undefined {
  const networks = proxyEnv(pod, keys.PROFILE_NETWORKS_ENV);
  return networks ? splitList(networks) : undefined;
}

/** The name in the pod's certificate. */
export function proxyIdentity(pod: Pod): string | undefined {
  const fromPod: Record<string, string> = {
    _pod_sa: pod.spec.serviceAccountName ?? "default",
    _pod_ns: pod.metadata.namespace,
  };
  const identity = proxyEnv(pod, keys.LOCAL_NAME_ENV)?.replace(
    /\$\((_\w+)\)/g,
    (reference, name: string) => fromPod[name] ?? proxyEnv(pod, name) ?? reference,
  );
  return identity?.includes("$(") ? undefined : identity;
}

/** The arguments of `linkerd-init` made the iptables rules. With the CNI plugin there is no such container. */
function iptablesSetting(pod: Pod, flag: string): string | undefined {
  const args = pod.spec.initContainers.find(({ name }) => name === keys.INIT_CONTAINER)?.args ?? [];
  if (args.length === 0) return undefined;
  const joined = args.find((arg) => arg.startsWith(`${flag}=`))?.slice(flag.length + 1);
  return joined ?? (args.includes(flag) ? (args[args.indexOf(flag) + 1] ?? "") : "");
}

export function skippedOutboundPorts(cluster: ClusterView, pod: Pod): string {
  return (
    iptablesSetting(pod, "--outbound-ports-to-ignore") ??
    pod.metadata.annotations?.[keys.SKIP_OUTBOUND_PORTS] ??
    cluster.get("Namespace", "", pod.metadata.namespace)?.metadata.annotations?.[keys.SKIP_OUTBOUND_PORTS] ??
    meshOf(cluster)?.ignoreOutboundPorts ??
    ""
  );
}

export function skippedSubnets(pod: Pod): string[] {
  return splitList(iptablesSetting(pod, "--subnets-to-ignore") ?? pod.metadata.annotations?.[keys.SKIP_SUBNETS]);
}
