import type { ReactNode } from "react";
import type { Report } from "@/lib/model/report";
import { Sentence } from "../common/sentence";
import { StateIcon } from "../common/state";

export function Headline({ headline: { status, title, cause } }: Pick<Report, "headline">): ReactNode {
  return (
    <div aria-live="polite" className="flex items-start gap-3 py-1 wrap-anywhere">
      <StateIcon state={status} size={36} className="max-sm:mt-1 max-sm:size-6" />
      <div className="min-w-0">
        <h1 data-status={status} className="text-2xl font-semibold tracking-tight sm:text-3xl">
          <Sentence>{title}</Sentence>
        </h1>
        <p data-cause className="min-h-6 text-base">
          <Sentence>{cause ?? ""}</Sentence>
        </p>
      </div>
    </div>
  );
}
