// chisel: the client's arguments name its server and every port, in either direction.
import { only, present } from "../../collections";
import { canonicalHost, isLoopback } from "../../net/ip";
import { hostPort } from "../../net/ports";
import { hostPortOfUrl } from "../../net/url";
import {
  appendWord,
  argumentSetting,
  endIn,
  hasOperand,
  HIDDEN_ARGUMENTS,
  neighbourGap,
  processesIn,
  processesOf,
  replaceWord,
  type Process,
} from "../relays/processes";
import { HOST } from "../relays/programs";
import { leadsTo, reverseTunnel, type ReverseClient } from "../relays/reverse-tunnel";
import type { Flavour, RelayForward } from "../relays/relay";
import type { Word } from "../relays/words";

const REMOTE = new RegExp(String.raw`^(R:)?(?:(?:(${HOST}):)?(\d+):)?(${HOST}):(\d+)(?:/tcp)?$`, "i");

function forwardOf(process: Process, word: Word, prefix: string): RelayForward | undefined {
  const [, reverse = "", bind, local, host, port] = REMOTE.exec(word.text ?? "") ?? [];
  if (host === undefined || reverse.toUpperCase() !== prefix) return undefined;
  // In `6143:4143` the first number is the listening port, and the upstream is on loopback.
  const isPortPair = /^\d+$/.test(host);
  const listen = Number(local ?? (isPortPair ? host : port));
  const to = { host: isPortPair ? "localhost" : canonicalHost(host), port: Number(port) };
  return {
    listen,
    to: isLoopback(bind ?? "") ? "The relay listens on loopback only" : to,
    setting: argumentSetting(process, word),
    redirect: (right) =>
      replaceWord(process, word, `${prefix}${bind ? `${bind}:` : ""}${listen}:${hostPort(right.host, right.port)}`),
  };
}

/** With the prefix `R:` the server listens, and without it the client does. */
function clientOf(process: Process, prefix: "R:" | ""): ReverseClient {
  const [, server, ...remotes] = process.operands;
  const forwards = remotes.map((word) => forwardOf(process, word, prefix)).filter(present);
  const address = server?.text ?? "";
  return {
    host: process.host,
    url: hostPortOfUrl(address.includes("://") ? address : `http://${address}`),
    forwards,
    gap: remotes.length === 0 || remotes.some(({ text }) => text === undefined) ? HIDDEN_ARGUMENTS : undefined,
    opening: {
      setting: argumentSetting(process, undefined, forwards.map(({ listen }) => listen).join(",")),
      open: (listen, { host, port }) => appendWord(process, `${prefix}${listen}:${hostPort(host, port)}`),
    },
  };
}

const reversed = reverseTunnel({
  product: "chisel",
  serverIn: (host) => processesIn(host, "chisel").find((process) => !hasOperand(process, "client")),
  clients: ({ target }, server) =>
    processesOf(target, "chisel")
      .filter((process) => !hasOperand(process, "server"))
      .map((process) => clientOf(process, "R:"))
      .map((client) =>
        server && !server.flag("reverse")
          ? { ...client, forwards: [], gap: "No --reverse flag was found on the server, and R: ports need that flag" }
          : client,
      ),
});

export const chisel: Flavour = {
  at: reversed.at,
  behind: (ends, entrance, dial) => {
    const process = processesIn(entrance.host, "chisel").find((one) => hasOperand(one, "client"));
    if (!process) return reversed.behind(ends, entrance, dial);
    const { host, url, forwards, gap, opening } = clientOf(process, "");
    const server = only(
      processesOf(ends.target, "chisel").filter((one) => hasOperand(one, "server") && leadsTo(ends, url, one.host)),
    );
    return {
      product: "chisel",
      entry: endIn(host),
      exit: server ? endIn(server.host) : { title: url?.host ?? "chisel server" },
      listen: entrance.podPort,
      forwards,
      gap: gap ?? neighbourGap(host, "chisel"),
      opening,
    };
  },
};
