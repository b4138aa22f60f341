// Turns what a relay's setting should be into a fix.
import { rollsPods } from "../cluster/pods";
import { present, uniqueBy } from "../collections";
import { refOf } from "../model/objects";
import type { Fix } from "../model/report";
import type { Amendment, Correction, Setting } from "../trace/relays/relay";
import { setMetadata } from "./metadata";
import { ownerNotes } from "./ownership";
import { describe, fix, inquiry, jsonPatch, type Edit, type PatchOperation } from "./steps";
import { asCode } from "../text";

export type Remedy = [setting: Setting, correction: Correction];

/** The test makes the patch fail if the value has changed since it was read. */
function operations({ path, from, to }: Amendment): PatchOperation[] {
  if (from === undefined) return [{ op: "add", path, value: to }];
  return [
    { op: "test", path, value: from },
    to === undefined ? { op: "remove", path } : { op: "replace", path, value: to },
  ];
}

function instruction({ object }: Setting, { wording }: Correction): string {
  const { kind, name } = refOf(object);
  return `In ${kind} ${asCode(name)}, ${wording}.`;
}

function editOf([setting, correction]: Remedy): Edit | undefined {
  const { cluster, object } = setting;
  const { amendments, annotation, wording } = correction;
  if (annotation && "metadata" in object)
    return setMetadata(cluster, object, "annotations", { [annotation.key]: annotation.to });
  if (!amendments) return undefined;
  const back = amendments.map(({ path, from, to }) => ({ path, from: to, to: from }));
  return {
    steps: [jsonPatch(cluster, instruction(setting, correction), object, amendments.flatMap(operations))],
    undo: [jsonPatch(cluster, `Restore ${asCode(refOf(object).name)}.`, object, back.flatMap(operations))],
    notes: ownerNotes(cluster, refOf(object), wording),
  };
}

export function correctRelay(title: string, given: Remedy[]): Fix {
  const remedies = uniqueBy(given, (remedy) => `${remedy[0].field} ${instruction(...remedy)}`);
  const edits = remedies.map(editOf);
  if (!edits.every(present)) {
    const steps = remedies.map(([setting, correction]) =>
      describe(setting.cluster, instruction(setting, correction), setting.object),
    );
    return inquiry(
      title,
      steps,
      remedies.flatMap(([{ cluster, object }, { wording }]) => ownerNotes(cluster, refOf(object), wording)),
    );
  }
  const disturbs = remedies.some(([{ object }]) => rollsPods(refOf(object)))
    ? "Restarts the relay's pods. Every connection through the relay drops for a few seconds."
    : "The relay reloads its routes. The change affects everyone who uses this route.";
  return fix(title, disturbs, edits);
}
