import type { Flavour } from "../relays/relay";
import { chisel } from "./chisel";
import { cloudflared } from "./cloudflared";
import { frp } from "./frp";
import { gatewayApi } from "./gateway-api";
import { haproxy } from "./haproxy";
import { ingressNginx } from "./ingress-nginx";
import { inlets } from "./inlets";
import { ngrok } from "./ngrok";
import { rathole } from "./rathole";
import { socat } from "./socat";
import { tailscale } from "./tailscale";
import { traefik } from "./traefik";

/** Of flavours that fit an address equally well, the earlier counts. */
export const FLAVOURS: Flavour[] = [
  inlets,
  tailscale,
  ngrok,
  frp,
  chisel,
  rathole,
  cloudflared,
  socat,
  ingressNginx,
  haproxy,
  traefik,
  gatewayApi,
];
