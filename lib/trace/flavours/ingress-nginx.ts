// ingress-nginx, which passes raw TCP for the ports in its ConfigMap of TCP services.
import { endIn } from "../relays/processes";
import { tcpServices } from "../relays/tcp-services";
import type { Flavour } from "../relays/relay";

export const ingressNginx: Flavour = {
  behind: (_, entrance) => {
    const { host, podPort } = entrance;
    const isNginx = host?.spec.containers.some(
      ({ image, args }) =>
        args.includes("/nginx-ingress-controller") || /ingress-nginx\/controller|nginx-ingress-controller/.test(image),
    );
    if (!host || !isNginx) return undefined;
    const routes = tcpServices(entrance, host) ?? {
      forwards: [],
      gap: "No --tcp-services-configmap flag was found",
    };
    return { product: "ingress-nginx", entry: endIn(host), listen: podPort, ...routes };
  },
};
