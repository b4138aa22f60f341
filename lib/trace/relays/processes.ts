// A relay's containers: their arguments, and the configuration files that they mount.
import { rollsPods } from "../../cluster/pods";
import type { ClusterView } from "../../cluster/view";
import { only, present } from "../../collections";
import { memoize } from "../../memo";
import { PROXY_CONTAINER } from "../../model/linkerd-keys";
import type { ConfigMap } from "../../model/objects";
import type { Container } from "../../model/pod-spec";
import type { FileRoute, RelayFile } from "../../model/relay-file";
import { specHolder, templateIndexOf, workloadsRunning, type Workload } from "../../linkerd/workloads";
import { baseName, programOf, type ProgramName } from "./programs";
import type { Correction, RelayEnd, Setting, Upstream } from "./relay";
import { commandOf, type RelayCommand, type Word } from "./words";
import { asCode } from "../../text";

export interface Process extends RelayCommand {
  program: ProgramName;
  host: Workload;
  container: Container;
}

export const HIDDEN_ARGUMENTS = "The relay's arguments come from a shell or a Secret, or have an unsupported format";

export function processesIn(host: Workload | undefined, wanted?: ProgramName): Process[] {
  return (host?.spec.containers ?? []).flatMap((container) => {
    const program = programOf(container);
    if (!host || !program || (wanted && program.name !== wanted)) return [];
    return [{ ...commandOf(container, program), program: program.name, host, container }];
  });
}

const relayWorkloads = workloadsRunning(programOf);

const allProcesses = memoize((cluster: ClusterView) => relayWorkloads(cluster).flatMap((host) => processesIn(host)));

export function processesOf(cluster: ClusterView | undefined, wanted: ProgramName): Process[] {
  return cluster ? allProcesses(cluster).filter(({ program }) => program === wanted) : [];
}

export function hasOperand({ operands }: Process, wanted: string): boolean {
  return operands.some(({ text }) => text === wanted);
}

export function endIn(host: Workload): RelayEnd {
  return { cluster: host.cluster, object: host.workload, host };
}

/** A pod's containers share its ports. */
export function neighbourGap({ spec }: Workload, program: ProgramName): string | undefined {
  const other = spec.containers.find((one) => one.name !== PROXY_CONTAINER && programOf(one)?.name !== program);
  return other && `Container ${other.name} may be the one that listens on this port`;
}

export function argumentSetting({ host, container }: Process, word: Word | undefined, observed = word?.text): Setting {
  const field = `containers[${container.name}].${word ? `${word.at.field}[${word.at.index}]` : "args"}`;
  return { cluster: host.cluster, object: host.workload, readIn: specHolder(host), field, observed };
}

function wordsPath({ host, container }: Process, field: string): string {
  return `/spec/template/spec/containers/${templateIndexOf(host, container.name)}/${field}`;
}

/** A word from which something was cut, or in which a variable was expanded, cannot be written back. */
export function replaceWord(process: Process, { text = "", masked, at }: Word, expected: string): Correction {
  const isPatchable = rollsPods(process.host.workload) && masked === text;
  return {
    expected,
    wording: `change the argument ${asCode(text)} to ${asCode(expected)}`,
    amendments: isPatchable
      ? [{ path: `${wordsPath(process, at.field)}/${at.index}`, from: text, to: expected }]
      : undefined,
  };
}

export function appendWord(process: Process, word: string): Correction {
  const field = process.container.args.length > 0 ? "args" : "command";
  const path = `${wordsPath(process, field)}/${process.container[field].length}`;
  return {
    expected: `also ${word}`,
    wording: `add the argument ${asCode(word)}`,
    amendments: rollsPods(process.host.workload) ? [{ path, to: word }] : undefined,
  };
}

export interface MountedFile extends RelayFile {
  cluster: ClusterView;
  configMap: ConfigMap;
}

/** The file at a path. With no path the image has a default, which is taken to be the one such file that is mounted. */
export function mountedFile(
  process: Process,
  path: Word | undefined,
  format: RelayFile["format"],
): MountedFile | string {
  if (process.isWrapped || (path && path.text === undefined)) return HIDDEN_ARGUMENTS;
  const { cluster, workload, spec } = process.host;
  const wanted = path?.text;
  const mounts = (process.container.volumeMounts ?? []).map((mount) => ({
    ...mount,
    mountPath: mount.mountPath.replace(/\/$/, ""),
    volume: spec.volumes?.find(({ name }) => name === mount.name),
  }));
  // Of mounts that overlap, the deepest hides the others.
  const holding = wanted?.startsWith("/")
    ? mounts
        .filter(({ mountPath }) => `${wanted}/`.startsWith(`${mountPath}/`))
        .toSorted((a, b) => b.mountPath.length - a.mountPath.length)
        .slice(0, 1)
    : mounts;
  const files = holding.flatMap(({ mountPath, subPath, volume }) => {
    const configMap = volume?.configMap && cluster.get("ConfigMap", workload.namespace, volume.configMap.name);
    const isWanted = (key: string): boolean => {
      const items = volume?.configMap?.items;
      const name = items?.length ? items.find((item) => item.key === key)?.path : key;
      if (name === undefined || (subPath && subPath !== name)) return false;
      return wanted === undefined || baseName(subPath ? mountPath : name) === baseName(wanted);
    };
    const own = configMap?.relayFiles?.filter((file) => file.format === format && isWanted(file.key));
    return configMap && own ? own.map((file) => ({ ...file, cluster, configMap })) : [];
  });
  const name = only(holding.map(({ volume }) => volume?.configMap?.name).filter(present));
  const file = only(files);
  if (file) return file;
  if (name !== undefined) return `The routes could not be read from ConfigMap ${name}`;
  return holding.some(({ volume }) => volume?.secret)
    ? "The configuration is in a Secret, which mirrorpath never reads"
    : "The configuration file is not in any ConfigMap that was read";
}

/** A snapshot keeps a file's routes, not its text. `part` says where in the file the setting is. */
export function fileSetting(
  { cluster, configMap, key, routes }: MountedFile,
  part: string,
  observed: string | undefined,
  route?: FileRoute,
): Setting {
  const item = route ? `[${routes.indexOf(route)}]` : "";
  const field = `relayFiles["${key}"].routes${item} (${part})`;
  return { cluster, object: configMap, field, observed: !observed && routes.length > 0 ? "none" : observed };
}

/** The file was not kept, so it cannot be patched. */
export function editFile({ key }: MountedFile, expected: string, change: string): Correction {
  return { expected, wording: `edit ${asCode(key)}: ${change}. Then restart the pods that mount the file` };
}

export function upstreamIn({ host, port, mode }: FileRoute): Upstream | string {
  if (mode === "other") return "The relay serves this port with a plugin, or in a mode that mirrorpath cannot trace";
  return host === undefined || port === undefined
    ? "The upstream comes from a template, or has no port"
    : { host, port };
}
