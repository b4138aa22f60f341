import type { ReactNode } from "react";
import { Sentence } from "../common/sentence";

/** What routes to the mirror, and what Linkerd says of it. None of it is a cause, so it stands below the findings. */
export function Remarks({ remarks }: { remarks: string[] }): ReactNode {
  if (remarks.length === 0) return null;
  return (
    <ul aria-label="Notes" className="text-quiet list-disc space-y-0.5 pl-6 text-[13px] wrap-anywhere">
      {remarks.map((text) => (
        <li key={text}>
          <Sentence>{text}</Sentence>
        </li>
      ))}
    </ul>
  );
}
