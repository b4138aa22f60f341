// Ways to wait for the Link's controller, where the requests alone would not show that it has acted.
import { MULTICLUSTER } from "../scenarios/cluster";
import { until } from "../lab/until";
import { kubectl } from "./commands";
import type { MeshLab } from "./mesh-lab";

/** Waits until it has logged these texts since it last read its Link. */
export async function controllerLogs(lab: MeshLab, ...texts: string[]): Promise<void> {
  await until(async () => {
    const log = await lab.paste(`${kubectl(lab.source, MULTICLUSTER)} logs deployment/${lab.controller} -c controller`);
    const latest = log.slice(log.lastIndexOf("Got updated link"));
    if (!texts.every((text) => latest.includes(text)))
      throw new Error(`The controller has not logged ${texts.join(", ")}.`);
  });
}

/** Waits until it has looked a headless Service up again, and written that Service's pod into the mirror. */
export async function mirrorFollows({ source, target }: MeshLab, namespace: string, service: string): Promise<void> {
  await until(async () => {
    const all = await source.api.list("v1", "Endpoints");
    const addressOf = (space: string, name: string): string => {
      const [subset] = all.find(({ metadata }) => metadata.namespace === space && metadata.name === name).subsets;
      return (subset.addresses ?? subset.notReadyAddresses)[0].ip;
    };
    if (addressOf(namespace, service) !== addressOf("test", `podinfo-${target.name}`))
      throw new Error("The mirror has not followed.");
  }, 120);
}
