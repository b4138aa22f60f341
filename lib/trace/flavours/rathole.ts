// rathole: a service of one name has its port in the server's file, and its upstream in the client's.
import { present } from "../../collections";
import { isLoopback } from "../../net/ip";
import { hostPort } from "../../net/ports";
import { upstreamText } from "../relays/landing";
import {
  editFile,
  fileSetting,
  mountedFile,
  processesIn,
  processesOf,
  upstreamIn,
  type MountedFile,
  type Process,
} from "../relays/processes";
import { reverseTunnel, serverOf, type ReverseClient } from "../relays/reverse-tunnel";
import type { RelayForward } from "../relays/relay";
import { asCode } from "../../text";

function fileOf(process: Process, side: "client" | "server"): MountedFile | string {
  return mountedFile(process, process.operands.at(-1), `rathole-${side}`);
}

/** Without a switch, the side is the one that its file describes. */
function mayBeClient(process: Process): boolean {
  if (process.flag("c", "client")) return true;
  return !process.flag("s", "server") && typeof fileOf(process, "server") === "string";
}

function clientOf(process: Process, server: Process | undefined): ReverseClient {
  const { host } = process;
  const file = fileOf(process, "client");
  if (typeof file === "string") return { host, url: undefined, forwards: [], gap: file };
  const ports = server
    ? fileOf(server, "server")
    : "The server's file sets each service's port, and is outside the clusters that were read";
  if (typeof ports === "string") return { host, url: serverOf(file), forwards: [], gap: ports };
  const forwards = file.routes.flatMap((route): RelayForward[] => {
    const bound = ports.routes.find(({ name }) => name === route.name);
    if (bound?.listen === undefined) return [];
    const [service, to] = [`client.services.${route.name ?? ""}`, upstreamIn(route)];
    return [
      {
        listen: bound.listen,
        to: isLoopback(bound.host ?? "") ? "The server listens on loopback only" : to,
        setting: fileSetting(file, `${service}.local_addr`, upstreamText(to), route),
        redirect: ({ host, port }) =>
          editFile(
            file,
            hostPort(host, port),
            `set \`local_addr\` of ${asCode(service)} to ${asCode(hostPort(host, port))}`,
          ),
      },
    ];
  });
  return {
    host,
    url: serverOf(file),
    forwards,
    opening: {
      setting: fileSetting(
        file,
        "ports of the services that both ends name",
        forwards
          .map(({ listen }) => listen)
          .filter(present)
          .join(","),
      ),
      open: (listen, to) => {
        const name = ports.routes.find((route) => route.listen === listen)?.name;
        const onServer = name ? "" : ` (the server's ${asCode(ports.key)} must bind that service to port ${listen})`;
        const service = `client.services.${name ?? `port-${listen}`}`;
        return editFile(
          file,
          `also ${listen}`,
          `add ${asCode(service)} with \`local_addr\` ${asCode(hostPort(to.host, to.port))}${onServer}`,
        );
      },
    },
  };
}

export const rathole = reverseTunnel({
  product: "rathole",
  serverIn: (host) => processesIn(host, "rathole").find((process) => !process.flag("c", "client")),
  clients: ({ target }, server) =>
    processesOf(target, "rathole")
      .filter(mayBeClient)
      .map((process) => clientOf(process, server)),
});
