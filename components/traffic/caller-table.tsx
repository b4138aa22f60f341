import type { ReactNode } from "react";
import { ratesText, sampledText } from "@/lib/display/calls";
import { qualifiedName } from "@/lib/model/qualified-name";
import type { CallerReport } from "@/lib/model/report";
import { listed } from "@/lib/text";
import { StateBadge } from "../common/state";
import { setQuery } from "../data/use-query";

const MOST_ROWS = 50;

export function CallerTable({ callers }: { callers: readonly CallerReport[] }): ReactNode {
  if (callers.length === 0) return null;
  return (
    <table aria-label="Callers" className="listing stacking">
      <thead>
        <tr>
          {["Status", "Caller", "Calls", "Sampled"].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {callers.slice(0, MOST_ROWS).map((caller) => (
          <tr key={qualifiedName(caller)}>
            <td>
              <StateBadge state={caller.status} />
            </td>
            <td className="wrap-anywhere">
              <button
                type="button"
                title="Show the path for this caller"
                onClick={() => setQuery({ caller: qualifiedName(caller) })}
                className="text-link min-h-6 text-left font-medium hover:underline"
              >
                {qualifiedName(caller)}
              </button>{" "}
              <span className="text-quiet">
                {caller.ports.length > 0 && `port ${listed(caller.ports)}`}
                {caller.through.length > 0 && `, through ${listed(caller.through)}`}
              </span>
            </td>
            <td className="tabular-nums">{ratesText(caller)}</td>
            <td className="text-quiet whitespace-nowrap">{sampledText(caller)}</td>
          </tr>
        ))}
        {callers.length > MOST_ROWS && (
          <tr>
            <td colSpan={4} className="text-quiet">
              And {callers.length - MOST_ROWS} more: see /api/v1/report.
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}
