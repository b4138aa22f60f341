// Edits of a Link and its probe Service. The controller rewrites the Endpoints from these.
import { targetNameOf } from "../linkerd/link";
import { PROBE_PORT_NAME } from "../model/linkerd-keys";
import { refOf, type Link, type ServicePort } from "../model/objects";
import type { LinkPath } from "../trace/types";
import { ownerNotes } from "./ownership";
import { mergePatch, type Edit } from "./steps";
import { asCode } from "../text";

type TextField = Exclude<keyof Link["spec"], "probeSpec" | `${string}elector` | `excluded${string}`>;

export type LinkChange = Partial<Record<TextField | "probePort" | "probePath" | "probePeriod", string | number>>;

export const LINK_EDIT_DISTURBS =
  "The Link's controller rewrites the Endpoints of all the Link's mirrors. Callers open new connections.";

function specPatch(values: Record<string, string | null>): object {
  const { probePort, probePath, probePeriod, ...rest } = values;
  const probeSpec = {
    ...(probePort !== undefined && { port: probePort }),
    ...(probePath !== undefined && { path: probePath }),
    ...(probePeriod !== undefined && { period: probePeriod }),
  };
  return { spec: { ...rest, ...(Object.keys(probeSpec).length > 0 && { probeSpec }) } };
}

export function setProbeServicePort({ source, link, controller }: LinkPath, port: number): Edit {
  const service = controller.probeService;
  if (!service || service.spec.ports.some((one) => one.port === port)) return { steps: [], undo: [], notes: [] };
  const ports: Partial<ServicePort>[] = [{ name: PROBE_PORT_NAME, protocol: "TCP", port, targetPort: port }];
  const where = controller.chartManaged
    ? `in the multicluster chart's \`controllers\` entry for ${asCode(link.metadata.name)}`
    : `with \`--set\` whenever you run ${asCode(`linkerd multicluster link --cluster-name ${targetNameOf(link)}`)}`;
  return {
    steps: [
      mergePatch(
        source,
        `Set the probe Service's port to ${port} (chart value ${asCode(`gateway.probe.port=${port}`)}).`,
        service,
        {
          spec: { ports },
        },
      ),
    ],
    undo: [mergePatch(source, "Restore the probe Service's port.", service, { spec: { ports: service.spec.ports } })],
    notes: [`To keep the probe Service's port after upgrades, set ${asCode(`gateway.probe.port=${port}`)} ${where}.`],
  };
}

/** Changes a Link. The probe Service follows a new probe port, because the controller dials that Service on it. */
export function editLink(path: LinkPath, text: string, change: LinkChange): Edit {
  const { source, link } = path;
  const current: LinkChange = {
    ...link.spec,
    probePort: link.spec.probeSpec.port,
    probePath: link.spec.probeSpec.path,
    probePeriod: link.spec.probeSpec.period,
  };
  const fields = (Object.keys(change) as (keyof LinkChange)[]).filter(
    (field) => change[field] !== undefined && String(change[field]) !== current[field],
  );
  const patchTo = (values: LinkChange): object =>
    specPatch(Object.fromEntries(fields.map((field) => [field, values[field]?.toString() ?? null])));
  const probeService = fields.includes("probePort") ? setProbeServicePort(path, Number(change.probePort)) : undefined;
  return {
    // The Service goes first: a proxy that has found a port missing goes on refusing it.
    steps: [...(probeService?.steps ?? []), mergePatch(source, text, link, patchTo(change))],
    undo: [...(probeService?.undo ?? []), mergePatch(source, "Restore the Link.", link, patchTo(current))],
    notes: [
      ...ownerNotes(source, refOf(link), `merge ${asCode(JSON.stringify(patchTo(change)))}`),
      ...(probeService?.notes ?? []),
    ],
  };
}
