// Which Ingresses route to a Service, and which controller serves each.
import { groupBy, only, present, unique } from "../collections";
import { memoize } from "../memo";
import { INGRESS_CLASS, SERVICE_UPSTREAM } from "../model/foreign-keys";
import { qualifiedName, type Ingress, type Pod, type Service } from "../model/objects";
import type { Container } from "../model/pod-spec";
import { podsRunning, workloadOf } from "./pods";
import type { ClusterView } from "./view";

export type IngressProduct = keyof typeof SERVICE_UPSTREAM;

const PRODUCTS: [product: IngressProduct, image: RegExp, usualClass: string][] = [
  ["ingressNginx", /ingress-nginx[/-]controller|nginx-ingress-controller/, "nginx"],
  ["f5", /(^|\/)nginx(-plus)?-ingress([:@]|$)/, "nginx"],
  ["traefik", /(^|[/-])traefik([:@]|$)/, "traefik"],
  ["kong", /kong\/kubernetes-ingress-controller/, "kong"],
  ["haproxy", /(^|\/)haproxy-ingress([:@]|$)/, "haproxy"],
];

export interface IngressController {
  product: IngressProduct;
  className: string;
  /** Empty when the product is known only from the Ingress's class. */
  pods: Pod[];
}

function backendsIn({ spec: { defaultBackend, rules } }: Ingress): Ingress["spec"]["defaultBackend"][] {
  return [defaultBackend, ...rules.flatMap(({ http }) => http.paths.map(({ backend }) => backend))];
}

/** The ports of a Service that an Ingress names, by number or by name. */
export function ingressPortsOf(ingress: Ingress, { metadata }: Service): (number | string)[] {
  return backendsIn(ingress)
    .map(({ service }) => service?.name === metadata.name && (service.port.name || service.port.number))
    .filter(present);
}

const byBackend = memoize((cluster: ClusterView) =>
  groupBy(
    cluster.all("Ingress").flatMap((ingress) => {
      const names = unique(
        backendsIn(ingress)
          .map(({ service }) => service?.name)
          .filter(present),
      );
      return names.map((name) => ({ ingress, backend: `${ingress.metadata.namespace}/${name}` }));
    }),
    ({ backend }) => backend,
  ),
);

export function ingressesInto(cluster: ClusterView, service: Service): Ingress[] {
  if (cluster.inNamespace("Ingress", service.metadata.namespace).length === 0) return [];
  return (byBackend(cluster).get(qualifiedName(service)) ?? []).map(({ ingress }) => ingress);
}

function productIn({ image, args }: Container): Omit<IngressController, "pods"> | undefined {
  const named = args.includes("/nginx-ingress-controller") ? "nginx-ingress-controller" : image;
  const [product, , usualClass = ""] = PRODUCTS.find(([, pattern]) => pattern.test(named)) ?? [];
  const ownClass = args.map((arg) => /^--?ingress-class=(.*)/.exec(arg)?.[1]).find(present);
  return product && { product, className: ownClass ?? usualClass };
}

const controllerPods = podsRunning(productIn);

const controllersOf = memoize((cluster: ClusterView): IngressController[] => {
  const found = controllerPods(cluster).flatMap((pod) =>
    pod.spec.containers
      .map(productIn)
      .filter(present)
      .map((kind) => ({ pod, kind })),
  );
  return [...groupBy(found, ({ pod }) => qualifiedName(workloadOf(pod))).values()].map((own) => ({
    ...own[0].kind,
    pods: own.map(({ pod }) => pod),
  }));
});

export function onlyController(cluster: ClusterView, product: IngressProduct): IngressController | undefined {
  return only(controllersOf(cluster).filter((controller) => controller.product === product));
}

/** Undefined for a product that is not known, or when several could be meant. */
export function controllerOfIngress(cluster: ClusterView, { metadata, spec }: Ingress): IngressController | undefined {
  const className = spec.ingressClassName ?? metadata.annotations?.[INGRESS_CLASS];
  const running = controllersOf(cluster);
  if (className === undefined) return only(running);
  const fitting = running.filter((controller) => controller.className === className);
  if (fitting.length > 0) return only(fitting);
  const product = PRODUCTS.find(([, , usualClass]) => usualClass === className)?.[0];
  return product && { product, className, pods: [] };
}
