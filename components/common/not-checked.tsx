import type { ReactNode } from "react";
import { groupBy, unique } from "@/lib/collections";
import { listed, plural } from "@/lib/text";
import { gapLinesOf, gapsBesideNotices } from "@/lib/verdict/gap-lines";
import type { ViewBase } from "@/lib/views/view";
import { Sentence } from "./sentence";

export function NotChecked({ view }: { view: ViewBase }): ReactNode {
  const gaps = gapsBesideNotices(view);
  if (gaps.length === 0) return null;
  const alike = groupBy(gapLinesOf(gaps), ({ reason, permission }) => JSON.stringify([reason, permission]));
  return (
    <section aria-label="Not checked" className="card space-y-1 p-4">
      <h2 className="text-base font-semibold">Not checked</h2>
      {[...alike].map(([key, lines]) => {
        const [{ reason, permission }] = lines;
        const codes = unique(lines.flatMap((line) => line.codes));
        return (
          <details key={key} className="wrap-anywhere">
            <summary className="min-h-6">
              <span className="font-medium">
                {plural(codes.length, "rule")} in {listed(lines.map(({ cluster }) => cluster))}:
              </span>{" "}
              <Sentence>{reason}</Sentence>
              {permission && `. Ask for ${permission}.`}
            </summary>
            <p className="text-quiet pl-4 font-mono text-xs">{codes.join(", ")}</p>
          </details>
        );
      })}
    </section>
  );
}
