// The tunnel of linkerd2 issue 10593, with the real inlets fork: its server in the source behind Traefik, both ends meshed.
import { GATEWAY_HOST } from "../scenarios/pairs";
import { namespace, service, type Manifest } from "../scenarios/manifest";
import { TUNNELLED_API_NAME } from "../lab/cluster";
import { link } from "./linking";
import { INGRESS_NAME, type MeshLab } from "./mesh-lab";
import { workload } from "./workloads";

const INLETS = "ghcr.io/cubed-it/inlets:4.0.0";
const TOKEN = "lab-tunnel-token";

function serverObjects(): Manifest[] {
  const selector = { app: "linkerd-tunnel" };
  const args = ["server", "--port=6191", "--control-port=8123", `--token=${TOKEN}`];
  const backend = { service: { name: "linkerd-tunnel-control", port: { number: 8123 } } };
  return [
    namespace("inlets"),
    ...workload("inlets", "linkerd-tunnel", { name: "inlets", image: INLETS, args }),
    service("inlets", "linkerd-tunnel-control", { selector, ports: [{ name: "control-plane", port: 8123 }] }),
    service("inlets", "linkerd-tunnel-data", {
      selector,
      ports: [
        { name: "kube", port: 6443, targetPort: 6443 },
        { name: "proxy", port: 4143, targetPort: 6143 },
        { name: "admin", port: 4191, targetPort: 6191 },
      ],
    }),
    {
      apiVersion: "networking.k8s.io/v1",
      kind: "Ingress",
      metadata: { name: "linkerd-tunnel", namespace: "inlets" },
      spec: { rules: [{ host: INGRESS_NAME, http: { paths: [{ path: "/", pathType: "Prefix", backend }] } }] },
    },
  ];
}

function clientObjects(): Manifest[] {
  const upstreams = [
    `http://${GATEWAY_HOST}:4191`,
    `tcp:6143=${GATEWAY_HOST}:4143`,
    "tcp:6443=kubernetes.default.svc.cluster.local:443",
  ];
  const args = [
    ...["client", `--url=ws://${INGRESS_NAME}`, "--insecure", `--token=${TOKEN}`],
    ...["--strict-forwarding=false", `--upstream=${upstreams.join(",")}`],
  ];
  return [namespace("inlets"), ...workload("inlets", "linkerd-tunnel-client", { name: "inlets", image: INLETS, args })];
}

/** Traefik serves the source's Ingresses on ports 80 and 443 of its node. */
export function startIngressController({ source, env }: MeshLab): void {
  source.main.daemon(
    "env",
    `KUBECONFIG=${env.KUBECONFIG}`,
    "traefik",
    "--global.checknewversion=false",
    "--entrypoints.web.address=:80",
    "--entrypoints.secure.address=:443",
    "--entrypoints.secure.http.tls=true",
    "--providers.kubernetesingress",
  );
}

export async function linkAsReported(lab: MeshLab): Promise<void> {
  startIngressController(lab);
  await lab.source.create(...serverObjects());
  await lab.podsReady();
  await lab.target.create(...clientObjects());
  await link(lab, {
    gateway: "ClusterIP",
    flags: `--gateway-addresses ${TUNNELLED_API_NAME} --api-server-address https://${TUNNELLED_API_NAME}:6443`,
  });
}
