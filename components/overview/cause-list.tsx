import { ChevronRight, ListFilter } from "lucide-react";
import dynamic from "next/dynamic";
import { useState, type ReactNode } from "react";
import { rateText } from "@/lib/display/calls";
import { plainSentence, plural } from "@/lib/text";
import type { CauseSummary } from "@/lib/views/causes";
import type { OverviewView } from "@/lib/views/overview";
import { edgeName } from "../common/names";
import { PageLink } from "../common/page-link";
import { StateBadge } from "../common/state";
import { useQuery } from "../data/use-query";
import { destinationUrl } from "../common/urls";
import { showMirrors } from "../mirror-list/show-mirrors";
import { Sentence } from "../common/sentence";

/** Few causes need it here, and its preview brings the whole graph library along. */
const FindingBody = dynamic(async () => (await import("../finding/finding-body")).FindingBody, { ssr: false });

function CauseRow({ cause, view: { clusters, isPast } }: { cause: CauseSummary; view: OverviewView }): ReactNode {
  const { preview, finding: asked } = useQuery();
  // Only at first: closing the preview must not close the card.
  const [startsOpen] = useState(preview === cause.id);
  const { id, severity, summary, lane, acknowledged, failingCallsPerSecond, mirrorCount, shownOn, finding } = cause;
  return (
    <li className="grid items-center gap-x-4 gap-y-2 px-4 py-2.5 @2xl:grid-cols-[1fr_auto]">
      <div className="min-w-0 space-y-1 wrap-anywhere">
        <p className={severity === "error" ? "font-semibold" : ""}>
          <Sentence>{summary}</Sentence>
        </p>
        <p className="text-quiet flex flex-wrap items-center gap-x-2 text-xs">
          <StateBadge state={severity} />
          {!!failingCallsPerSecond && (
            <span className="text-ink font-semibold">Failing calls: {rateText(failingCallsPerSecond)}</span>
          )}
          {edgeName(cause)}, on the {lane} lane{acknowledged && " · acknowledged"}
        </p>
      </div>
      <div className="flex gap-2">
        {mirrorCount > 0 && (
          <button
            type="button"
            aria-label={`List ${plural(mirrorCount, "mirror")}: ${plainSentence(summary)}`}
            onClick={() => showMirrors({ cause: id, status: undefined })}
            className="button"
          >
            <ListFilter aria-hidden size={14} />
            {plural(mirrorCount, "mirror")}
          </button>
        )}
        {shownOn && (
          <PageLink
            to={destinationUrl(shownOn)}
            query={{ finding: id }}
            aria-label={`Path and fix: ${plainSentence(summary)}`}
            className={`button pr-1.5 ${severity === "error" ? "border-link bg-link text-on-fill hover:opacity-90" : "text-link"}`}
          >
            Path and fix <ChevronRight aria-hidden size={16} />
          </PageLink>
        )}
      </div>
      {finding && (
        <details open={startsOpen || asked === id} className="col-span-full min-w-0 space-y-2">
          <summary className="text-link font-medium">Evidence and fix</summary>
          <FindingBody finding={finding} context={{ clusters, said: summary, isPast }} />
        </details>
      )}
    </li>
  );
}

export function CauseList({ view, className }: { view: OverviewView; className: string }): ReactNode {
  const { severities } = view;
  const { items, total } = view.causes;
  const tally = Object.entries(severities).flatMap(([severity, count]) =>
    count > 0 ? [plural(count, severity === "info" ? "note" : severity)] : [],
  );
  return (
    <section aria-label="Causes" className={`card @container flex min-w-0 flex-col ${className}`}>
      <div className="border-line flex items-baseline gap-2 border-b px-4 py-3">
        <h2 className="text-base font-semibold">Causes</h2>
        <p className="text-quiet text-[13px]">{tally.join(", ")}</p>
      </div>
      {total === 0 ? (
        <p className="text-quiet m-auto px-4 py-6">No fault was found in what was read.</p>
      ) : (
        <ol tabIndex={0} aria-label="Ranked causes" className="divide-line min-h-0 divide-y overflow-y-auto">
          {items.map((cause) => (
            <CauseRow key={cause.id} cause={cause} view={view} />
          ))}
          {total > items.length && (
            <li className="text-quiet px-4 py-2.5">And {total - items.length} more. Use Search to find them.</li>
          )}
        </ol>
      )}
    </section>
  );
}
