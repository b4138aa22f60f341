"use client";

import type { ReactNode } from "react";
import type { IncidentList } from "@/lib/model/incident";
import { plural } from "@/lib/text";
import { usePolled, type Polled } from "../data/use-polled";
import { setQuery, useQuery } from "../data/use-query";
import { useView } from "../data/use-view";
import { INCIDENTS_PER_PAGE, incidentFiltersOf, queryString } from "../data/view-keys";
import { Frame } from "../frame/frame";
import { HistoryNote } from "../history/history-note";
import { IncidentTable } from "../history/incident-table";
import { IncidentFilters } from "./incident-filters";

const POLL_MS = 5000;

function Pager({ offset, list: { incidents, total } }: { offset: number; list: IncidentList }): ReactNode {
  if (offset === 0 && total <= incidents.length) return null;
  const go = (to: number): void => {
    setQuery({ offset: to > 0 ? String(to) : undefined });
    scrollTo(0, 0);
  };
  return (
    <nav aria-label="Pages" className="border-line flex items-center gap-2 border-t px-4 py-2">
      <p className="text-quiet mr-auto text-[13px]">
        {incidents.length > 0 && `${offset + 1} to ${offset + incidents.length} of ${total}`}
      </p>
      <button type="button" className="button" disabled={offset === 0} onClick={() => go(offset - INCIDENTS_PER_PAGE)}>
        Newer
      </button>
      <button
        type="button"
        className="button"
        disabled={offset + incidents.length >= total}
        onClick={() => go(offset + INCIDENTS_PER_PAGE)}
      >
        Older
      </button>
    </nav>
  );
}

function emptyText({ history }: IncidentList, isFiltered: boolean): string {
  if (history.storage === "none")
    return "Files and the demo have no incidents. They are recorded while mirrorpath reads live clusters.";
  return isFiltered
    ? "No incident matches these filters."
    : "No incident has been recorded. mirrorpath records them only while it runs.";
}

export function IncidentListPage({ first }: { first: Polled<IncidentList> }): ReactNode {
  const live = useView("base");
  const query = incidentFiltersOf(useQuery());
  const url = `/api/v1/incidents${queryString({ ...query, limit: String(INCIDENTS_PER_PAGE) })}`;
  const { value: list, problem } = usePolled(url, POLL_MS, first);
  const note = problem ?? list?.history.problem;
  return (
    <Frame live={live}>
      <h1 className="text-2xl font-semibold">{list ? plural(list.total, "incident") : "Incidents"}</h1>
      {note !== live.view?.historyFault && <HistoryNote problem={note} />}
      <section aria-label="Incidents" className="card">
        <IncidentFilters
          query={query}
          incidents={list?.incidents ?? []}
          clusters={live.view?.clusters.map(({ name }) => name) ?? []}
        />
        {list && (
          <>
            {list.incidents.length > 0 ? (
              <IncidentTable incidents={list.incidents} />
            ) : (
              <p className="px-4 pb-4">{emptyText(list, Object.values(query).some(Boolean))}</p>
            )}
            <Pager offset={Number(query.offset) || 0} list={list} />
          </>
        )}
      </section>
    </Frame>
  );
}
