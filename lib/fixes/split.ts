import { present, uniqueBy } from "../collections";
import { dnsNameOf } from "../linkerd/dns";
import { refOf } from "../model/objects";
import type { Split, SplitBackend } from "../trace/splits";
import { profileCopyOf, isAdaptorReady, type Profile } from "../trace/splits-in-effect";
import { ownerNotes } from "./ownership";
import { create, jsonPatch, mergePatch, remove, type Edit, type PatchOperation } from "./steps";
import { asCode, listedAsCode } from "../text";

/** Gives some backends a weight. With no adaptor to copy a TrafficSplit, its ServiceProfile gets the weight too. */
export function setWeight(split: Split, backends: SplitBackend[], weight: number): Edit {
  const edit = patchWeight(split, backends, weight);
  const copy = isAdaptorReady(split.cluster) ? undefined : profileCopyOf(split);
  const copied = (copy ? [...copy.backends, ...copy.standbys] : []).filter((one) =>
    backends.some(({ name }) => name === one.name),
  );
  if (!copy || copied.length === 0) return edit;
  const { steps, undo } = patchWeight(copy, copied, weight);
  return { ...edit, steps: [...edit.steps, ...steps], undo: [...edit.undo, ...undo] };
}

/** Each patch first tests the name, in case the list has changed since. */
function patchWeight({ cluster, object }: Split, backends: SplitBackend[], weight: number): Edit {
  const own = uniqueBy(backends, ({ pointer }) => pointer);
  const patchTo = (weightOf: (backend: SplitBackend) => number | string): PatchOperation[] =>
    own.flatMap((backend) => [
      { op: "test", path: `${backend.pointer}/${backend.naming[0]}`, value: backend.naming[1] },
      { op: "add", path: `${backend.pointer}/weight`, value: weightOf(backend) },
    ]);
  const change = `set the weight of ${listedAsCode(
    own.map(({ name }) => name),
    own.length,
  )} to ${weight}`;
  return {
    steps: [
      jsonPatch(
        cluster,
        `In ${object.kind} ${asCode(object.metadata.name)}, ${change}.`,
        object,
        patchTo(() => weight),
      ),
    ],
    undo: [
      jsonPatch(
        cluster,
        "Restore the weight.",
        object,
        patchTo((backend) => backend.weight ?? (backend.share > 0 ? 1 : 0)),
      ),
    ],
    notes: ownerNotes(cluster, refOf(object), change),
  };
}

/** Writes a split's weights where every release of Linkerd reads them. */
export function splitByProfile(split: Split, profile: Profile | undefined): Edit {
  const { cluster, apex, backends } = split;
  const dstOverrides = backends.map((backend) => ({
    authority: [dnsNameOf(cluster, backend), backend.port].filter(present).join(":"),
    weight: Math.max(1, Math.round(backend.share * 1000)),
  }));
  if (profile) {
    const before = profile.spec.dstOverrides.length > 0 ? profile.spec.dstOverrides : null;
    return {
      steps: [mergePatch(cluster, "Put the weights in the ServiceProfile.", profile, { spec: { dstOverrides } })],
      undo: [
        mergePatch(cluster, "Restore the ServiceProfile's `dstOverrides`.", profile, {
          spec: { dstOverrides: before },
        }),
      ],
      notes: ownerNotes(cluster, refOf(profile), `set \`dstOverrides\` to ${asCode(JSON.stringify(dstOverrides))}`),
    };
  }
  const metadata = { name: dnsNameOf(cluster, apex), namespace: apex.namespace };
  const manifest = { apiVersion: "linkerd.io/v1alpha2", kind: "ServiceProfile", metadata, spec: { dstOverrides } };
  return {
    steps: [create(cluster, "Add a ServiceProfile with the same weights.", manifest)],
    undo: [remove(cluster, "Delete the ServiceProfile.", { kind: "ServiceProfile", ...metadata })],
    notes: [],
  };
}

/** Changes a port in a route. `pointer` leads to a parent or a backend. */
export function setRoutePort(
  { cluster, object }: Pick<Split, "cluster" | "object">,
  pointer: string,
  from: number,
  to: number,
): Edit {
  const patchOf = (before: number, after: number): PatchOperation[] => [
    { op: "test", path: `${pointer}/port`, value: before },
    { op: "replace", path: `${pointer}/port`, value: after },
  ];
  const change = `change port ${from} to ${to}`;
  return {
    steps: [
      jsonPatch(cluster, `In ${object.kind} ${asCode(object.metadata.name)}, ${change}.`, object, patchOf(from, to)),
    ],
    undo: [jsonPatch(cluster, "Restore the port.", object, patchOf(to, from))],
    notes: ownerNotes(cluster, refOf(object), change),
  };
}
