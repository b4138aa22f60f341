// The applications in the mesh lab: callers in the source, and what the target exports.
import {
  deployment,
  namespace,
  service,
  type Labels,
  type Manifest,
  type WorkloadOptions,
} from "../scenarios/manifest";
import { IMAGES } from "../lab/images";

export const APP_PORT = 9898;
export const GRPC_PORT = 9999;
export const EXPORTED = { "mirror.linkerd.io/exported": "true" };
export const FLAT = { "mirror.linkerd.io/exported": "remote-discovery" };
export const MEMBER = { "mirror.linkerd.io/federated": "member" };
export const UNMESHED_CALLER = "test/unmeshed";

/** A Deployment with its own ServiceAccount, and so its own identity. */
export function workload(...[space, name, container, options]: Parameters<typeof deployment>): Manifest[] {
  const object = deployment(space, name, container, options);
  object.spec.template.spec.terminationGracePeriodSeconds = 1;
  return [{ apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace: space } }, object];
}

export function caller(name: string, options?: WorkloadOptions, space = "test"): Manifest[] {
  return workload(space, name, { name: "app", image: IMAGES.node.name, command: ["sleep", "infinity"] }, options);
}

export function sourceApps(): Manifest[] {
  return [namespace("test"), ...caller("frontend"), ...caller("unmeshed", { meshed: false })];
}

const APP = {
  name: "app",
  image: IMAGES.app.name,
  ports: [
    { name: "http", containerPort: APP_PORT },
    { name: "grpc", containerPort: GRPC_PORT },
  ],
};

/** Another Service for the podinfo pods. */
export function appService(name: string, labels: Labels, annotations?: Labels): Manifest {
  const spec = { selector: { app: "podinfo" }, ports: [{ name: "http", port: APP_PORT }] };
  return service("test", name, spec, { labels, annotations });
}

export function app(space = "test"): Manifest[] {
  return workload(space, "podinfo", APP);
}

export function targetApps(): Manifest[] {
  return [namespace("test"), ...app(), appService("podinfo", EXPORTED)];
}

/** A StatefulSet of two, exported through its headless Service. */
export function statefulApp(name: string, serviceName = name): Manifest[] {
  const [account, { metadata, spec }] = workload("test", name, APP);
  const ports = [{ name: "http", port: APP_PORT }];
  return [
    account,
    {
      apiVersion: "apps/v1",
      kind: "StatefulSet",
      metadata,
      spec: { ...spec, replicas: 2, serviceName, podManagementPolicy: "Parallel" },
    },
    service("test", name, { clusterIP: "None", selector: { app: name }, ports }, { labels: EXPORTED }),
  ];
}
