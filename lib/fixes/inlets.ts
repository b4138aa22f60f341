// Edits of a tunnel. Arguments are patched by index, so the words beside them, a token among them, are never printed.
import { rollsPods } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { groupBy, unique } from "../collections";
import { resolveService } from "../linkerd/dns";
import { CUT } from "../model/container-words";
import { refOf, type Service } from "../model/objects";
import { isIp } from "../net/ip";
import { hostPort } from "../net/ports";
import { asCode, listed } from "../text";
import type { Flag } from "../trace/flavours/inlets/command-line";
import { lastFlag, type Forward } from "../trace/flavours/inlets/config";
import type { TunnelClient, TunnelEnd, Uplink } from "../trace/flavours/inlets/tunnel-end";
import { ownerNotes } from "./ownership";
import { describe, jsonPatch, mergePatch, type Edit, type PatchOperation } from "./steps";

export const TUNNEL_RESTART_DISTURBS =
  "Restarts the tunnel's pods. Every connection through the tunnel drops for a few seconds.";

export const ADDED_PORT_DISTURBS = "None. The other ports do not change.";

export const OPERATOR_REWRITES =
  "The inlets operator generates this client from the ports of the Tunnel's Service, and would revert an edit. Fix that Service, or check the operator's log to see why the client was not updated.";

/** A new value for a flag, or a word to add at the end. */
export type WordChange = { flag: Flag; value: string } | { append: string };

function wordOf(change: WordChange): string {
  return "append" in change ? change.append : `${change.flag.prefix}${change.value}`;
}

function wording(changes: WordChange[]): string {
  return changes
    .map((change) =>
      "append" in change
        ? `add ${asCode(change.append)}`
        : `set ${asCode(change.flag.name)} to ${asCode(change.value)}`,
    )
    .join(" and ");
}

export function editCommandLine(end: TunnelEnd, text: string, changes: WordChange[]): Edit {
  const { cluster, workload, containerIndex, containerName, spec } = end;
  const container = spec.containers.find(({ name }) => name === containerName);
  if (
    !container ||
    !rollsPods(workload) ||
    changes.some((change) => "flag" in change && change.flag.word.endsWith(CUT))
  ) {
    const byHand = `${text} This cannot be patched in place. In the manifest of this ${workload.kind}, ${wording(changes)}.`;
    return { steps: [describe(cluster, byHand, workload)], undo: [], notes: [] };
  }
  const base = `/spec/template/spec/containers/${containerIndex}`;
  const lastField = container.args.length > 0 ? "args" : "command";
  const forward: PatchOperation[] = [{ op: "test", path: `${base}/name`, value: containerName }];
  const back: PatchOperation[] = [];
  let length = container[lastField].length;
  for (const change of changes) {
    const value = wordOf(change);
    if ("append" in change) {
      const path = `${base}/${lastField}/${length++}`;
      forward.push({ op: "add", path: `${base}/${lastField}/-`, value });
      back.unshift({ op: "test", path, value }, { op: "remove", path });
    } else {
      const { at, word } = change.flag;
      const path = `${base}/${at.field}/${at.index}`;
      // The test makes the patch fail, rather than overwrite another word, if the arguments have moved since.
      forward.push({ op: "test", path, value: word }, { op: "replace", path, value });
      back.unshift({ op: "test", path, value }, { op: "replace", path, value: word });
    }
  }
  return {
    steps: [jsonPatch(cluster, text, workload, forward)],
    undo: [jsonPatch(cluster, `Restore the arguments of ${asCode(workload.name)}.`, workload, back)],
    notes: ownerNotes(cluster, workload, wording(changes)),
  };
}

export function setFlag({ config }: TunnelEnd, names: [string, ...string[]], value: string): WordChange {
  const flag = lastFlag(config.line, ...names);
  return flag ? { flag, value } : { append: `${names[0]}=${value}` };
}

export interface TcpUpstream {
  listen: number;
  host: string;
  port: number;
  replaces?: Forward;
}

/** The fork's strict forwarding misreads a `tcp:` target that is given by name, and denies it. */
export function isDeniedAsStrict(
  { config }: TunnelClient,
  { host, port }: Pick<Forward, "host" | "port">,
  ignoring?: Forward,
): boolean {
  const allowedByHttp = config.forwards?.some(
    (one) => one !== ignoring && one.mode === "http" && one.host === host && one.port === port,
  );
  return config.edition === "fork" && config.strictForwarding && !isIp(host) && !allowedByHttp;
}

export function allowNamedUpstreams(client: TunnelClient): WordChange {
  return setFlag(client, ["--strict-forwarding"], "false");
}

/** inlets Pro cannot renumber a port, and has one upstream host for all of them. */
function forwardWithPro(
  { cluster, workload, config }: TunnelClient,
  flag: Flag,
  upstreams: TcpUpstream[],
): WordChange[] | undefined {
  const host = upstreams[0]?.host;
  if (host === undefined || upstreams.some(({ listen, port }) => listen !== port)) return undefined;
  const serviceAt = (name: string): Service | undefined => resolveService(cluster, name, workload.namespace);
  const keepsHost = serviceAt(flag.value ?? "") === serviceAt(host);
  const carriesOthers = config.forwards?.some((forward) => !upstreams.some(({ replaces }) => replaces === forward));
  if (!keepsHost && carriesOthers) return undefined;
  const added = upstreams.filter(({ replaces }) => !replaces).map(({ port }) => port);
  const list = lastFlag(config.line, "--ports", "--tcp-ports");
  const ports: WordChange[] =
    list && added.length > 0
      ? [{ flag: list, value: [list.value, ...added].join(",") }]
      : added.map((port) => ({ append: `--port=${port}` }));
  return [...(keepsHost ? [] : [{ flag, value: host }]), ...ports];
}

/** Uplink's `--upstream` is repeated, and each may hold a list. */
function forwardWithUplink(upstreams: TcpUpstream[]): WordChange[] {
  const itemOf = ({ listen, host, port }: TcpUpstream): string => `${listen}=${hostPort(host, port)}`;
  return [...groupBy(upstreams, ({ replaces }) => replaces?.flag)].flatMap(([flag, own]): WordChange[] => {
    if (!flag) return own.map((upstream) => ({ append: `--upstream=${itemOf(upstream)}` }));
    const items = (flag.value ?? "").split(",").map((item) => {
      const upstream = own.find(({ replaces }) => replaces?.item === item.trim());
      return upstream ? itemOf(upstream) : item;
    });
    return [{ flag, value: items.join(",") }];
  });
}

/** The changes that make a client forward these ports as raw TCP. Undefined when it cannot, or would drop others. */
export function forwardAsTcp(client: TunnelClient, upstreams: TcpUpstream[]): WordChange[] | undefined {
  const { edition, line } = client.config;
  const flag = lastFlag(line, "--upstream", "-u");
  if (flag?.value === undefined || client.operator) return undefined;
  if (edition === "uplink") return forwardWithUplink(upstreams);
  if (edition === "pro-tcp") return forwardWithPro(client, flag, upstreams);
  if (edition !== "fork") return undefined;
  const replaced = upstreams.map(({ replaces }) => replaces?.item);
  const kept = flag.value.split(",").filter((item) => !replaced.includes(item.trim()));
  const added = upstreams.map(({ listen, host, port }) => `tcp:${listen}=${hostPort(host, port)}`);
  const isDenied = upstreams.some((upstream) => isDeniedAsStrict(client, upstream, upstream.replaces));
  return [{ flag, value: [...added, ...kept].join(",") }, ...(isDenied ? [allowNamedUpstreams(client)] : [])];
}

/** Uplink's controller writes the Service from the Tunnel, and reverts an edit of the Service. */
export function addUplinkPorts(cluster: ClusterView, { tunnel, tcpPorts }: Uplink, ports: number[]): Edit {
  const change = `add ${listed(ports)} to \`spec.tcpPorts\``;
  return {
    steps: [
      mergePatch(cluster, `On the Tunnel, ${change}. Uplink then updates the Service.`, tunnel, {
        spec: { tcpPorts: unique([...tcpPorts, ...ports]) },
      }),
    ],
    undo: [mergePatch(cluster, "Restore the Tunnel's ports.", tunnel, { spec: { tcpPorts } })],
    notes: ownerNotes(cluster, refOf(tunnel), change),
  };
}
