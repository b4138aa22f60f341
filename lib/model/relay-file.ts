// What a ConfigMap keeps of a relay's configuration file: its routes, and none of its text.
import { canonicalHost, isHostName, isIp } from "../net/ip";
import { flag, integer, list, oneOf, optionalSection, requiredText, section, text, type Output } from "./fields";

const host = text.transform((value) => {
  const name = canonicalHost(value ?? "");
  return isIp(name) || isHostName(name.replace(/^\*\./, "")) ? name : undefined;
});
const port = integer.transform((value) => (value && value > 0 && value <= 65_535 ? value : undefined));

export const fileRoute = section({
  /** What joins the two ends: a proxy's or service's name, or a host name. */
  name: text.transform((name) => (/^[\w.*-]{1,253}$/.test(name ?? "") ? name : undefined)),
  listen: port,
  host,
  port,
  mode: oneOf(["tcp", "http", "proxy-header"]).transform((mode) => mode ?? "other"),
});

export const relayFile = section({
  key: requiredText,
  format: oneOf(["frpc", "rathole-client", "rathole-server", "cloudflared"]),
  server: optionalSection({ host, port }),
  /** It has routes that could not be read. */
  isPartial: flag,
  routes: list(fileRoute),
});

export type RelayFile = Output<typeof relayFile>;
export type FileRoute = Output<typeof fileRoute>;
