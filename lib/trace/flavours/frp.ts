// frp: the client's file names its server, and maps each of the server's ports to an upstream.
import { present } from "../../collections";
import type { FileRoute } from "../../model/relay-file";
import { upstreamText } from "../relays/landing";
import {
  editFile,
  endIn,
  fileSetting,
  mountedFile,
  processesIn,
  processesOf,
  upstreamIn,
  type MountedFile,
  type Process,
} from "../relays/processes";
import { reverseTunnel, serverOf, type ReverseClient } from "../relays/reverse-tunnel";
import type { Flavour, Alteration, RelayForward } from "../relays/relay";
import { asCode } from "../../text";

function proxyName({ name, listen }: FileRoute): string {
  return `proxy ${asCode(name ?? String(listen))}`;
}

function alterationIn(file: MountedFile, route: FileRoute, proxy: string): Alteration | undefined {
  const { mode } = route;
  if (mode === "http") {
    return {
      action: "forwards the traffic as HTTP",
      setting: fileSetting(file, `${proxy} type`, "http", route),
      correction: editFile(
        file,
        "tcp",
        `give ${proxyName(route)} the type \`tcp\` and a remote port that the Link uses`,
      ),
    };
  }
  if (mode !== "proxy-header") return undefined;
  return {
    action: "sends a PROXY header",
    setting: fileSetting(file, `${proxy} PROXY protocol version`, "set", route),
    correction: editFile(file, "absent", `remove the PROXY protocol version from ${proxyName(route)}`),
  };
}

function forwardOf(file: MountedFile, route: FileRoute): RelayForward {
  const proxy = `proxy ${route.name ?? String(route.listen)}`;
  const to = upstreamIn(route);
  return {
    listen: route.listen,
    to,
    setting: fileSetting(file, proxy, upstreamText(to), route),
    redirect: ({ host, port }) =>
      editFile(
        file,
        `${host}:${port}`,
        `give ${proxyName(route)} the local IP ${asCode(host)} and the local port ${port}`,
      ),
    alteration: alterationIn(file, route, proxy),
  };
}

function clientOf(process: Process): ReverseClient {
  const { host } = process;
  const file = mountedFile(process, process.flag("c", "config"), "frpc");
  if (typeof file === "string") return { host, url: undefined, forwards: [], gap: file };
  const ports = file.routes.map(({ listen }) => listen).filter(present);
  return {
    host,
    url: serverOf(file),
    forwards: file.routes.map((route) => forwardOf(file, route)),
    gap: file.isPartial
      ? `${file.key} has proxies that are included from other files, are templated or have no fixed port`
      : undefined,
    opening: {
      setting: fileSetting(file, "remote ports", ports.join(",")),
      open: (listen, to) =>
        editFile(
          file,
          `also ${listen}`,
          `add a \`tcp\` proxy with the remote port ${listen}, the local IP ${asCode(to.host)} and the local port ${to.port}`,
        ),
    },
  };
}

const reversed = reverseTunnel({
  product: "frp",
  serverIn: (host) => processesIn(host, "frps")[0],
  clients: ({ target }) => processesOf(target, "frpc").map(clientOf),
});

export const frp: Flavour = {
  at: reversed.at,
  behind: (ends, entrance, dial) => {
    const [visitor] = processesIn(entrance.host, "frpc");
    const gap = "mirrorpath does not trace frp's visitors";
    return (
      reversed.behind(ends, entrance, dial) ??
      (visitor && { product: "frp", entry: endIn(visitor.host), listen: entrance.podPort, forwards: [], gap })
    );
  },
};
