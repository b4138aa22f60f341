import { selectedPods } from "../cluster/pods";
import { describe, inquiry } from "../fixes/steps";
import { exportNameOf } from "../linkerd/mirror";
import { refOf } from "../model/objects";
import { targetLabel } from "../trace/far-end";
import type { LinkPath, MirrorPath } from "../trace/types";
import { deploymentBehind, notRunning } from "./not-running";
import { evidence, onMirror, type Fault, type LinkRule } from "./rule";

function proofOf(
  path: LinkPath,
  { source, service, exported, backends, endpoints, mode }: MirrorPath,
): Pick<Fault, "evidence" | "fixes"> | undefined {
  const { target } = path;
  if (target && exported && backends) {
    if (backends.ready.length > 0) return undefined;
    return notRunning(target, selectedPods(target, exported), deploymentBehind(target, exported), refOf(exported));
  }
  // With the target unread, the mirror still tells: the controller empties it when the export has no ready address.
  const isEmptied = mode === "gateway" && endpoints && endpoints.ready.length + endpoints.notReady.length === 0;
  if (!isEmptied || target?.hasRead("Service") || path.addresses.length === 0) return undefined;
  const advice = `Read ${targetLabel(path)} too, or look there at the pods of the Service that this names in remote-svc-fq-name.`;
  return {
    evidence: [evidence(source, endpoints.object, "addresses", "none", "the gateway's addresses")],
    fixes: [inquiry("Look at the exported Service's pods", [describe(source, advice, service)])],
  };
}

export const remotePodsUnready: LinkRule = {
  scope: "link",
  code: "remote-pods-unready",
  title: "No ready pod",
  reads: { source: ["Service"] },
  check: (path) =>
    path.mirrors.flatMap((mirror) => {
      const proof = proofOf(path, mirror);
      if (!proof) return [];
      const exported = `${mirror.service.metadata.namespace}/${exportNameOf(mirror.service).name}`;
      return {
        subject: `${targetLabel(path)}/${exported}`,
        effect: "breaks",
        places: [onMirror(mirror, "pods")],
        summary: `the exported Service ${exported} in ${targetLabel(path)} has no ready pod`,
        explanation: "Callers get a 503 or 504. The mirror is empty on purpose, and fills again when a pod is ready.",
        ...proof,
      };
    }),
};
