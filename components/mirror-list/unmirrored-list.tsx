import type { ReactNode } from "react";
import type { ExportReport } from "@/lib/model/report";
import type { Excerpt } from "@/lib/views/view";
import { Sentence } from "../common/sentence";

export function UnmirroredList({ unmirrored: { items, total } }: { unmirrored: Excerpt<ExportReport> }): ReactNode {
  if (total === 0) return null;
  return (
    <section aria-label="Exports with no mirror" tabIndex={0} className="card max-h-96 overflow-auto">
      <h2 className="px-4 py-3 text-base font-semibold">Exports with no mirror</h2>
      <table className="listing stacking">
        <thead>
          <tr>
            {["Export", "In", "Missing from", "Why"].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map(({ linkId, cluster, namespace, name, mirror, reason }) => (
            <tr key={`${linkId}/${namespace}/${mirror.name}`}>
              <td className="font-medium">
                {namespace}/{name}
              </td>
              <td>{cluster}</td>
              <td>{mirror.cluster}</td>
              <td>
                <Sentence>{reason}</Sentence>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {total > items.length && <p className="text-quiet px-4 py-2">And {total - items.length} more.</p>}
    </section>
  );
}
