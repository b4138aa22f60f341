// The kubeconfigs of --target-kubeconfig. They are polled: a kubelet swaps a symlink, which file watchers miss.
import { readdirSync, statSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { unique } from "@/lib/collections";
import { isRecord } from "@/lib/model/fields";
import { errorCode } from "../../input-error";
import { documentsIn } from "../files/documents";
import { withoutNoise } from "../files/noise";
import { readText } from "../files/text";
import { FileError } from "../files/file-error";
import { contextNamesIn, vet, type Vetted } from "./vet";

/** No Secret holds more. */
const MOST_BYTES = 2 ** 20;

export interface FileTarget {
  name: string;
  path: string;
  vetted: Vetted;
}

function refused(path: string, refusal: string): FileTarget[] {
  return [{ name: basename(path).replace(/(?<=.)\.(ya?ml|json|kubeconfig)$/, "") || path, path, vetted: { refusal } }];
}

function unreadable(path: string, error: unknown): FileTarget[] {
  if (error instanceof FileError) return refused(path, error.message);
  const code = errorCode(error);
  if (code === "ENOENT") return [];
  return refused(
    path,
    code === "EACCES" ? "cannot be read: permission denied" : `cannot be read (${code ?? "not YAML"})`,
  );
}

function targetsIn(path: string, { size }: Stats): FileTarget[] {
  if (size > MOST_BYTES) return refused(path, "is larger than the limit of 1 MB");
  const documents = [...documentsIn(withoutNoise(readText(path).text), false)].map(({ value }) => value);
  return documents.flatMap((document) => {
    const kubeconfig = isRecord(document) ? document : {};
    if (kubeconfig.kind === "Secret")
      return refused(path, "is a Secret's manifest, not a kubeconfig: make one with --output kubeconfig");
    const names = unique(contextNamesIn(kubeconfig));
    if (names.length === 0) return refused(path, "is not a kubeconfig with a context");
    return names.map((name) => ({ name, path, vetted: vet(kubeconfig, name) }));
  });
}

export class TargetFiles {
  private known = new Map<string, { version: string; targets: FileTarget[] }>();

  constructor(private readonly paths: string[]) {}

  /** One target for each context of each file, as they are now. */
  read(): FileTarget[] {
    const earlier = this.known;
    this.known = new Map();
    const at = (path: string, isInFolder: boolean): FileTarget[] => {
      try {
        const stats = statSync(path);
        if (isInFolder && !stats.isFile()) return [];
        // A mounted Secret has its files a second time, under ..data and a dated folder.
        if (stats.isDirectory())
          return readdirSync(path)
            .filter((name) => !name.startsWith("."))
            .sort()
            .flatMap((name) => at(join(path, name), true));
        // A pipe gives its text only once.
        const version = stats.isFile() ? [stats.ino, stats.size, stats.ctimeMs].join() : "";
        const known = earlier.get(path);
        const targets = known?.version === version ? known.targets : targetsIn(path, stats);
        this.known.set(path, { version, targets });
        return targets;
      } catch (error) {
        return unreadable(path, error);
      }
    };
    return unique(this.paths).flatMap((path) => at(path, false));
  }
}
