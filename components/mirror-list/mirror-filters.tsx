import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { MirrorFilters } from "@/lib/views/mirror-list";
import { FilterSelect, SearchField, type Choice } from "../common/filter-fields";
import { setQuery } from "../data/use-query";
import { mirrorFiltersOf } from "../data/view-keys";
import { showMirrors } from "./show-mirrors";

export type MirrorChoice = Choice<keyof MirrorFilters>;

export function MirrorFilterBar({ filters, choices }: { filters: MirrorFilters; choices: MirrorChoice[] }): ReactNode {
  return (
    <div className="flex flex-wrap gap-2 px-4 pb-3">
      <SearchField
        label="Search mirrors"
        placeholder="Name, URL, cluster or status"
        value={filters.q}
        onChange={(q) => setQuery({ q })}
      />
      {choices.map((choice) => (
        <FilterSelect
          key={choice.filter}
          choice={choice}
          value={filters[choice.filter]}
          onChange={(value) => setQuery({ [choice.filter]: value })}
        />
      ))}
      <button
        type="button"
        disabled={!Object.values(filters).some(Boolean)}
        onClick={() => showMirrors(mirrorFiltersOf({}))}
        className="button"
      >
        <X aria-hidden size={14} /> Clear filters
      </button>
    </div>
  );
}
