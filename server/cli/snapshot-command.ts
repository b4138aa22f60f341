import { diagnose } from "@/lib/verdict/diagnose";
import { storable } from "@/lib/model/snapshot";
import type { CommonOptions } from "./options";
import { jsonText, print } from "./output";
import { isInputUnreadable, readOnce, warnOfGaps } from "./read-once";

export async function snapshotCommand(options: CommonOptions): Promise<number> {
  const snapshot = await readOnce(options, { readsEvents: true });
  const report = diagnose(snapshot);
  warnOfGaps(report);
  await print(jsonText(storable(snapshot)));
  return isInputUnreadable(report, snapshot) ? 2 : 0;
}
