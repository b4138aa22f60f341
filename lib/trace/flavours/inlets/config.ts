// What an inlets client or server is set up to do, in the same terms for every edition.
import { present } from "../../../collections";
import type { Container } from "../../../model/pod-spec";
import { canonicalHost, splitList } from "../../../net/ip";
import { parsePort, type HostPort } from "../../../net/ports";
import { hostPortOfUrl } from "../../../net/url";
import { parseCommandLine, type CommandLine, type Flag } from "./command-line";

/** The line of inlets that runs. `open-source` carries HTTP only; `fork` is that line with `tcp:` upstreams added. */
export type Edition = "pro-tcp" | "pro-http" | "uplink" | "open-source" | "fork";

export const EDITION_NAMES: Record<Edition, string> = {
  "pro-tcp": "inlets Pro, TCP",
  "pro-http": "inlets Pro, HTTP",
  uplink: "inlets uplink",
  "open-source": "inlets",
  fork: "inlets, tcp: fork",
};

export interface Forward extends HostPort {
  mode: "tcp" | "http";
  /** The server's port. An HTTP upstream is served on whichever HTTP port the server has. */
  listen: number | undefined;
  flag: Flag;
  /** The item of the flag's comma list that made this forward. */
  item: string;
}

export interface ClientConfig {
  role: "client";
  edition: Edition;
  line: CommandLine;
  url: HostPort | undefined;
  urlFlag: Flag | undefined;
  /** The Tunnel that the path of an uplink client's URL names, as NAMESPACE/NAME. */
  tunnelName: string | undefined;
  /** Undefined when a value comes from a Secret or a shell. */
  forwards: Forward[] | undefined;
  strictForwarding: boolean;
}

export interface ServerConfig {
  role: "server";
  edition: Edition;
  line: CommandLine;
  httpPort: number | undefined;
  controlPort: number | undefined;
}

export function lastFlag({ flags }: CommandLine, ...names: string[]): Flag | undefined {
  return flags.findLast(({ name }) => names.includes(name));
}

function editionOf({ image, command }: Container, line: CommandLine): Edition {
  if (line.subcommands.includes("uplink")) return "uplink";
  if (line.subcommands.includes("http")) return "pro-http";
  if (line.subcommands.includes("tcp") || /inlets-pro/.test(`${image} ${command[0] ?? ""}`)) return "pro-tcp";
  // A copy in a private registry has lost its path, so only the original's own path rules out `tcp:`.
  return /(^|\/)(inlets|alexellis2?)\/inlets(?![\w-])/.test(image) ? "open-source" : "fork";
}

function httpForward(target: string, flag: Flag, item: string): Forward[] {
  const upstream = hostPortOfUrl(/^https?:\/\//.test(target) ? target : `http://${target}`);
  return upstream ? [{ mode: "http", listen: undefined, ...upstream, flag, item }] : [];
}

const WIDEST_RANGE = 1024;

/** `host:4143`, or `host:8800-8810` for a range that is mapped upward from the listening port. */
function tcpForwards(listen: string | undefined, target: string, flag: Flag, item: string): Forward[] {
  const [, host, firstText, lastText] = /^(.+):(\d+)(?:-(\d+))?$/.exec(target) ?? [];
  const first = parsePort(firstText);
  const start = listen === undefined ? first : parsePort(listen);
  if (host === undefined || first === undefined || start === undefined) return [];
  const length = Math.min((parsePort(lastText) ?? first) - first + 1, WIDEST_RANGE);
  return Array.from({ length }, (_, offset) => ({
    mode: "tcp",
    listen: start + offset,
    host: canonicalHost(host),
    port: first + offset,
    flag,
    item,
  }));
}

function parseUpstreamItem(edition: Edition, item: string, flag: Flag): Forward[] {
  const split = item.indexOf("=");
  const key = split < 0 ? undefined : item.slice(0, split).trim();
  const target = item.slice(split + 1).trim();
  if (edition === "uplink" && !/^https?:/.test(target)) return tcpForwards(key, target, flag, item);
  if (!key?.startsWith("tcp:")) return httpForward(target, flag, item);
  return edition === "fork" ? tcpForwards(key.slice("tcp:".length), target, flag, item) : [];
}

const PRO_PORT_FLAGS = ["--port", "-p", "--ports", "--tcp-ports"];

/** inlets Pro has one upstream host, and each port keeps its number. */
function proForwards(line: CommandLine): Forward[] | undefined {
  const upstream = lastFlag(line, "--upstream", "-u");
  const portFlags = line.flags.filter(({ name }) => PRO_PORT_FLAGS.includes(name));
  const host = upstream?.value;
  if (!upstream || host === undefined || portFlags.some(({ value }) => value === undefined)) return undefined;
  return portFlags
    .flatMap(({ value }) => splitList(value).map(parsePort).filter(present))
    .map((port) => ({ mode: "tcp", listen: port, host: canonicalHost(host), port, flag: upstream, item: host }));
}

function forwardsOf(edition: Edition, line: CommandLine): Forward[] | undefined {
  if (edition === "pro-tcp") return proForwards(line);
  const all = line.flags.filter(({ name }) => name === "--upstream" || name === "-u");
  const counted = edition === "fork" || edition === "open-source" ? all.slice(-1) : all;
  if (counted.length === 0 || counted.some(({ value }) => value === undefined)) return undefined;
  return counted.flatMap((flag) => splitList(flag.value).flatMap((item) => parseUpstreamItem(edition, item, flag)));
}

function serverPorts(edition: Edition, line: CommandLine, { env }: Container): [http?: number, control?: number] {
  const portOf = (flag: Flag | undefined, absent?: number): number | undefined =>
    flag ? parsePort(flag.value) : absent;
  const http = lastFlag(line, "--port", "-p");
  const control = lastFlag(line, "--control-port", "-c");
  if (edition !== "fork" && edition !== "open-source") {
    return [edition !== "pro-tcp" ? portOf(http, 8000) : undefined, portOf(control, 8123)];
  }
  const fromEnv = env.find(({ name }) => name === "PORT");
  if (fromEnv) return [parsePort(fromEnv.value), parsePort(fromEnv.value)];
  return [portOf(http, 8000), portOf(control, portOf(http, 8000))];
}

/** Undefined when the command line is hidden, as behind `sh -c`. */
export function inletsConfig(container: Container): ClientConfig | ServerConfig | undefined {
  const line = parseCommandLine(container);
  const edition = editionOf(container, line);
  if (line.subcommands.includes("server")) {
    const [httpPort, controlPort] = serverPorts(edition, line, container);
    return { role: "server", edition, line, httpPort, controlPort };
  }
  if (!line.subcommands.includes("client")) return undefined;
  const urlFlag = lastFlag(line, "--url", "--remote", "--connect", "-r");
  return {
    role: "client",
    edition,
    line,
    url: hostPortOfUrl(urlFlag?.value),
    urlFlag,
    tunnelName: edition === "uplink" ? /^\w+:\/\/[^/]+\/([^/]+\/[^/]+)/.exec(urlFlag?.value ?? "")?.[1] : undefined,
    forwards: forwardsOf(edition, line),
    strictForwarding: !/^(false|f|0)$/i.test(lastFlag(line, "--strict-forwarding")?.value ?? "true"),
  };
}
