// cloudflared: `access tcp` takes a port to a host name at Cloudflare, and a tunnel's file leads that name on.
import { present } from "../../collections";
import { isDown } from "../../linkerd/workloads";
import { isLoopback } from "../../net/ip";
import { hostPort } from "../../net/ports";
import type { LinkEnds } from "../dial/dial";
import { upstreamText } from "../relays/landing";
import {
  argumentSetting,
  editFile,
  endIn,
  fileSetting,
  hasOperand,
  HIDDEN_ARGUMENTS,
  mountedFile,
  neighbourGap,
  processesIn,
  processesOf,
  upstreamIn,
  type Process,
} from "../relays/processes";
import type { Flavour, RelayForward } from "../relays/relay";
import { matchesName } from "../relays/server-names";
import { asCode } from "../../text";

function throughConnector(connector: Process, hostname: string, listen: number): RelayForward | undefined {
  // With a token the routes are Cloudflare's, whatever a file says.
  if (connector.flag("token", "token-file")) return undefined;
  const file = mountedFile(connector, connector.flag("config"), "cloudflared");
  if (typeof file === "string") return undefined;
  const route = file.routes.find(({ name }) => name !== undefined && matchesName(name, hostname));
  if (!route) return undefined;
  const to = upstreamIn(route);
  const setting = fileSetting(file, `ingress ${hostname}`, upstreamText(to), route);
  const sendTo = (address = "HOST:PORT"): ReturnType<typeof editFile> =>
    editFile(file, `tcp://${address}`, `set the \`service\` of ${asCode(hostname)} to ${asCode(`tcp://${address}`)}`);
  return {
    listen,
    to,
    setting,
    exit: endIn(connector.host),
    redirect: ({ host, port }) => sendTo(hostPort(host, port)),
    alteration:
      route.mode === "http"
        ? {
            action: "forwards the traffic as HTTP",
            setting: { ...setting, observed: "an HTTP service" },
            correction: sendTo(upstreamText(to)),
          }
        : undefined,
  };
}

function forwardOf({ target }: LinkEnds, access: Process): RelayForward | undefined {
  const [hostname, url] = [access.flag("hostname"), access.flag("url")];
  const [, bind = "", port] = /^(?:tcp:\/\/)?(.*):(\d+)$/.exec(url?.text ?? "") ?? [];
  const name = hostname?.text?.toLowerCase();
  if (name === undefined || port === undefined) return undefined;
  const listen = Number(port);
  const unfollowed = (why: string): RelayForward => ({
    listen,
    to: why,
    setting: argumentSetting(access, hostname),
    redirect: (to) => ({
      expected: hostPort(to.host, to.port),
      wording: `point ${asCode(name)} to ${asCode(`tcp://${hostPort(to.host, to.port)}`)}`,
    }),
  });
  if (isLoopback(bind)) return unfollowed("The relay listens on loopback only");
  const followed = processesOf(target, "cloudflared")
    .filter((process) => hasOperand(process, "tunnel"))
    .toSorted((a, b) => Number(isDown(a.host)) - Number(isDown(b.host)))
    .map((connector) => throughConnector(connector, name, listen))
    .find(present);
  return followed ?? unfollowed(`No file that was read has a route for ${name}. The route may be stored at Cloudflare`);
}

export const cloudflared: Flavour = {
  behind: (ends, { host, podPort }) => {
    const processes = processesIn(host, "cloudflared").filter((process) => !hasOperand(process, "tunnel"));
    const [first] = processes;
    if (!host || !first) return undefined;
    const forwards = processes.map((access) => forwardOf(ends, access)).filter(present);
    return {
      product: "cloudflared",
      entry: endIn(host),
      exit: { title: "Cloudflare Tunnel" },
      listen: podPort,
      forwards,
      gap: forwards.length < processes.length ? HIDDEN_ARGUMENTS : neighbourGap(host, "cloudflared"),
      opening: {
        setting: argumentSetting(first, undefined, forwards.map(({ listen }) => listen).join(",")),
        open: (listen, to) => ({
          expected: `also ${listen}`,
          wording: `add a container that runs \`cloudflared access tcp\` with ${asCode(`--url 0.0.0.0:${listen}`)}, for a host name that the tunnel routes to ${asCode(`tcp://${hostPort(to.host, to.port)}`)}`,
        }),
      },
    };
  },
};
