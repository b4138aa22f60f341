// The ConfigMap of TCP services that ingress-nginx and HAProxy read: a port as key, NAMESPACE/SERVICE:PORT as value.
import { TCP_SERVICES_FLAGS } from "../../model/foreign-keys";
import { configMapByFlag } from "../../model/references";
import { parsePort } from "../../net/ports";
import type { Workload } from "../../linkerd/workloads";
import { serviceUpstream } from "./landing";
import type { Correction, GatewayTarget, Entrance, Alteration, RelayForward, Routes, Setting } from "./relay";
import { asCode } from "../../text";

/** A balancer in front may send the header that the relay waits for. A caller that dials a node or a pod sends none. */
export function awaitedHeader(
  { exposure }: Entrance,
  setting: Setting,
  correction: Correction,
): Alteration | undefined {
  const isBalanced = exposure?.kind === "loadbalancer";
  const annotations = Object.entries(exposure?.service.metadata.annotations ?? {});
  const sendsIt = annotations.some(([key, value]) => /proxy.?protocol/i.test(`${key} ${value}`) && value !== "false");
  if (isBalanced && sendsIt) return undefined;
  return { action: "expects a PROXY header", setting, correction, isDoubtful: isBalanced };
}

function entryFor({ service: { metadata }, port }: GatewayTarget): string {
  return `${metadata.namespace}/${metadata.name}:${port}`;
}

function forwardOf(entrance: Entrance, setting: Setting, listen: number, entry: string): RelayForward {
  const [, namespace, name = "", port = "", incoming = "", outgoing] =
    /^([^/]+)\/([^:]+):([^:]+)(?::([^:]*))?(?::(.*))?$/.exec(entry) ?? [];
  const setTo = (to: string): Correction => ({
    expected: to,
    wording: `set entry ${asCode(listen)} to ${asCode(to)}`,
    amendments: [{ path: `/data/${listen}`, from: entry, to }],
  });
  const plain = `${namespace ?? ""}/${name}:${port}`;
  const awaited = /^proxy/i.test(incoming) ? awaitedHeader(entrance, setting, setTo(plain)) : undefined;
  const keepsIncoming = /^proxy/i.test(incoming) && awaited?.isDoubtful !== false;
  const alteration = outgoing
    ? { action: "sends a PROXY header", setting, correction: setTo(keepsIncoming ? `${plain}:${incoming}` : plain) }
    : incoming === "ssl"
      ? { action: "terminates TLS", setting, correction: setTo(plain) }
      : awaited;
  return {
    listen,
    to:
      namespace === undefined
        ? `The entry for port ${listen} has an unsupported format`
        : serviceUpstream(namespace, name, port),
    setting,
    redirect: (to) => setTo(entry.replace(plain, entryFor(to))),
    alteration,
  };
}

/** The controllers' own ports, which are not in the ConfigMap. */
const WEB_PORTS = [80, 443, 8080, 8443];

/** Undefined when the controller is not seen to name such a ConfigMap. */
export function tcpServices(entrance: Entrance, { cluster, workload, spec }: Workload): Routes | undefined {
  const named = configMapByFlag(spec, workload.namespace, TCP_SERVICES_FLAGS);
  if (!named) return undefined;
  const configMap = cluster.get("ConfigMap", named.namespace, named.name);
  if (!configMap && !cluster.wasSearchedFor("ConfigMap", named.namespace, named.name))
    return { forwards: [], gap: `ConfigMap ${named.namespace}/${named.name} was not read` };
  const setting = (field: string, observed: string): Setting => ({
    cluster,
    object: configMap ?? named,
    field,
    observed,
  });
  const forwards = Object.entries(configMap?.data ?? {}).flatMap(([key, entry]) => {
    const listen = parsePort(key);
    return listen ? [forwardOf(entrance, setting(`data["${key}"]`, entry), listen, entry)] : [];
  });
  return {
    forwards,
    gap: WEB_PORTS.includes(entrance.podPort ?? 0)
      ? "This port serves Ingresses, which mirrorpath does not trace"
      : undefined,
    opening: {
      setting: setting("data", forwards.map(({ listen }) => listen).join(",")),
      open: (listen, to) => ({
        expected: `also ${listen}`,
        wording: `add the entry ${asCode(`"${listen}": ${entryFor(to)}`)}${configMap ? "" : " (create the ConfigMap if there is none)"}`,
        amendments: configMap && [{ path: `/data/${listen}`, to: entryFor(to) }],
      }),
    },
  };
}
