import type { ReactNode } from "react";
import { StateIcon } from "../common/state";

/** Why history is missing, or will not last. */
export function HistoryNote({ problem }: { problem: string | null | undefined }): ReactNode {
  if (!problem) return null;
  return (
    <p role="status" className="bg-warn-soft flex gap-2 rounded-md px-3 py-2 text-[13px] wrap-anywhere">
      <StateIcon state="warning" className="mt-0.5" />
      {problem}
    </p>
  );
}
