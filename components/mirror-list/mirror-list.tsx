import { useState, type ReactNode } from "react";
import type { CauseSummary } from "@/lib/views/causes";
import type { MirrorFilters, MirrorListView } from "@/lib/views/mirror-list";
import { useQuery } from "../data/use-query";
import { mirrorFiltersOf, queryString } from "../data/view-keys";
import { useView } from "../data/use-view";
import { MIRRORS_ID } from "./show-mirrors";
import type { Fleet } from "../common/fleet";
import { MirrorFilterBar, type MirrorChoice } from "./mirror-filters";
import { MirrorRows } from "./mirror-rows";
import { Sentence } from "../common/sentence";

export interface MirrorWindow {
  list: MirrorListView | undefined;
  filters: MirrorFilters;
  setStart: (start: number) => void;
}

interface Props {
  mirrors: MirrorWindow;
  /** How many there are with no filter. */
  count: number;
  choices: MirrorChoice[];
  fleet: Fleet;
  causes?: CauseSummary[];
}

/** A page calls this itself, so that the list is asked for with the page's own view and not after it. */
export function useMirrorWindow(linkId?: string): MirrorWindow {
  const query = useQuery();
  const filters = mirrorFiltersOf(query);
  const [start, setStart] = useState(0);
  const asked = {
    ...filters,
    link: linkId ?? filters.link,
    start: start > 0 ? String(start) : undefined,
    at: query.at,
  };
  return { list: useView("mirrors", asked, { keepPreviousData: true }).view, filters, setStart };
}

export function MirrorList({
  mirrors: { list, filters, setStart },
  count,
  choices,
  fleet,
  causes = [],
}: Props): ReactNode {
  const isFiltered = Object.values(filters).some(Boolean);
  return (
    <section id={MIRRORS_ID} tabIndex={-1} aria-label="Mirrors" className="card scroll-my-3 outline-none">
      <div className="flex items-baseline gap-2 px-4 py-3">
        <h2 className="text-base font-semibold">Mirrors</h2>
        <p role="status" className="text-quiet text-[13px]">
          {isFiltered && list ? `${list.total} of ${count}` : count}
        </p>
      </div>
      <MirrorFilterBar filters={filters} choices={choices} />
      {filters.cause && (
        <p className="bg-band mx-4 mb-3 rounded-md px-3 py-2 wrap-anywhere">
          <span className="font-semibold">Only mirrors with this cause:</span>{" "}
          <Sentence>{causes.find(({ id }) => id === filters.cause)?.summary ?? filters.cause}</Sentence>
        </p>
      )}
      {list?.total === 0 ? (
        <p className="text-quiet border-line border-t px-4 py-3">No mirror matches these filters.</p>
      ) : (
        // New filters start from the top.
        list && <MirrorRows key={queryString(filters)} list={list} fleet={fleet} onScrollTo={setStart} />
      )}
    </section>
  );
}
