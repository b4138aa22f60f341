import type { ReactNode } from "react";
import type { TrackRecord } from "@/lib/incidents/availability";
import { idOf, type MirrorId } from "@/lib/model/mirror-id";
import { PageLink } from "../common/page-link";
import { usePolled } from "../data/use-polled";
import { queryString } from "../data/view-keys";
import { AvailabilityBars, AvailabilityLegend } from "./availability";
import { HistoryNote } from "./history-note";
import { IncidentTable } from "./incident-table";

const POLL_MS = 15_000;

/** A mirror's or a Link's availability, and its latest incidents. */
export function TrackRecordCard({ kind, id }: { kind: "mirror" | "link"; id: MirrorId }): ReactNode {
  const { value, problem } = usePolled<TrackRecord>(
    `/api/ui/track-record${queryString({ kind, ...idOf(id) })}`,
    POLL_MS,
  );
  return (
    <section aria-label="Availability" className="card">
      <div className="space-y-3 px-4 py-3">
        <div className="flex flex-wrap items-baseline gap-x-4 gap-y-1">
          <h2 className="mr-auto text-base font-semibold">Availability</h2>
          <AvailabilityLegend />
          <PageLink
            to="/incidents"
            query={{ [kind]: `${id.cluster}/${id.namespace}/${id.name}` }}
            className="text-link text-[13px] underline"
          >
            All its incidents
          </PageLink>
        </div>
        <HistoryNote problem={problem ?? value?.history.problem} />
        {value && <AvailabilityBars periods={value.periods} />}
      </div>
      {!!value?.incidents.length && <IncidentTable incidents={value.incidents} />}
    </section>
  );
}
