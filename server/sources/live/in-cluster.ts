// The prober uses this too, so it imports neither the client library nor the file readers.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { hostPort } from "@/lib/net/ports";
import type { Context } from "./kubeconfig";

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** The pod's own service account, if this process runs in a pod. */
export function inClusterContext(name: string): Context | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  const tokenFile = join(SERVICE_ACCOUNT, "token");
  if (!host || !existsSync(tokenFile)) return undefined;
  const server = `https://${hostPort(host, Number(port))}`;
  return {
    name,
    clusterName: name,
    cluster: { server, "certificate-authority": join(SERVICE_ACCOUNT, "ca.crt") },
    user: { tokenFile },
    // A proxy in a pod's environment is for the way out of the cluster.
    isDialledDirectly: true,
  };
}
