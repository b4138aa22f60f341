// socat: each process listens on one port, and dials one upstream.
import { present } from "../../collections";
import { canonicalHost, isLoopback } from "../../net/ip";
import { hostPort } from "../../net/ports";
import {
  argumentSetting,
  endIn,
  HIDDEN_ARGUMENTS,
  neighbourGap,
  processesIn,
  replaceWord,
  type Process,
} from "../relays/processes";
import type { Flavour, Alteration, RelayForward, Upstream } from "../relays/relay";
import { asCode } from "../../text";

const IS_PLAIN = /^tcp/i;
const LISTENS = /^\w+-l(?:isten)?:(\d+)/i;
const CONNECTS = /^\w+(?:-connect)?:([^,]+):(\d+)(.*)/i;

function upstreamOf(listener: string, connector: string): Upstream | string {
  const [, host, port] = CONNECTS.exec(connector) ?? [];
  if (host === undefined) return HIDDEN_ARGUMENTS;
  if (isLoopback(/,bind=([^,]+)/i.exec(listener)?.[1] ?? "")) return "The relay listens on loopback only";
  if (!IS_PLAIN.test(connector)) return "The relay wraps the traffic in TLS, which another relay would have to remove";
  return { host: canonicalHost(host), port: Number(port) };
}

function forwardOf(process: Process): RelayForward | undefined {
  const [first, second] = process.operands;
  const [listener = "", connector = ""] = [first?.text, second?.text];
  const [, listen] = LISTENS.exec(listener) ?? [];
  if (!first || !second || listen === undefined) return undefined;
  const options = CONNECTS.exec(connector)?.[3] ?? "";
  const endsTls: Alteration = {
    action: "terminates TLS",
    setting: argumentSetting(process, first),
    correction: replaceWord(process, first, `TCP-LISTEN:${listen},fork,reuseaddr`),
  };
  return {
    listen: Number(listen),
    to: upstreamOf(listener, connector),
    setting: argumentSetting(process, second),
    redirect: ({ host, port }) => replaceWord(process, second, `TCP:${hostPort(host, port)}${options}`),
    alteration: IS_PLAIN.test(listener) ? undefined : endsTls,
  };
}

export const socat: Flavour = {
  behind: (_, { host, podPort }) => {
    const processes = processesIn(host, "socat");
    const [first] = processes;
    if (!host || !first) return undefined;
    const forwards = processes.map(forwardOf).filter(present);
    return {
      product: "socat",
      entry: endIn(host),
      listen: podPort,
      forwards,
      gap: forwards.length < processes.length ? HIDDEN_ARGUMENTS : neighbourGap(host, "socat"),
      opening: {
        setting: argumentSetting(first, undefined, forwards.map(({ listen }) => listen).join(",")),
        open: (listen, to) => ({
          expected: `also ${listen}`,
          wording: `add a socat container with the arguments ${asCode(`TCP-LISTEN:${listen},fork,reuseaddr TCP:${hostPort(to.host, to.port)}`)}`,
        }),
      },
    };
  },
};
