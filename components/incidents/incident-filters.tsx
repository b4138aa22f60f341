import { X } from "lucide-react";
import type { ReactNode } from "react";
import { sortBy, unique } from "@/lib/collections";
import { INCIDENT_STATUS_WORDS } from "@/lib/display/incidents";
import type { IncidentSummary } from "@/lib/model/incident";
import type { Query } from "@/lib/views/view";
import { choiceOf, FilterSelect, SearchField, type Choice } from "../common/filter-fields";
import { setQuery } from "../data/use-query";
import { INCIDENT_FILTERS } from "../data/view-keys";

function optionsOf(words: Record<string, string>): Choice["options"] {
  return Object.entries(words).map(([value, text]) => ({ value, text }));
}

/** Names are offered as far as the incidents in view have them. */
function choicesOf(incidents: readonly IncidentSummary[], clusters: string[], query: Query): Choice[] {
  const links = sortBy(
    incidents.flatMap((incident) => incident.links),
    ({ id }) => id,
  );
  const linkNames = Object.fromEntries(links.map(({ id, cluster, name }) => [id, `${cluster} → ${name}`]));
  return [
    {
      filter: "since",
      label: "Time",
      options: optionsOf({ "1d": "Last day", "7d": "Last week", "30d": "Last month" }),
    },
    choiceOf("state", "State", ["ongoing", "ended"]),
    { filter: "status", label: "At worst", options: optionsOf(INCIDENT_STATUS_WORDS) },
    choiceOf("cluster", "Cluster", unique([...clusters, ...incidents.map(({ cluster }) => cluster)]).sort()),
    { filter: "link", label: "Link", options: optionsOf(linkNames) },
    choiceOf("code", "Finding", unique(incidents.flatMap(({ codes }) => codes)).sort()),
    // These come from links, and must show while they are in force.
    ...(query.mirror ? [choiceOf("mirror", "Mirror", [])] : []),
    ...(query.until ? [choiceOf("until", "Until", [])] : []),
  ];
}

export function IncidentFilters({
  query,
  incidents,
  clusters,
}: {
  query: Query;
  incidents: readonly IncidentSummary[];
  clusters: string[];
}): ReactNode {
  const set = (filter: string, value: string): void => setQuery({ [filter]: value, offset: undefined });
  return (
    <div className="flex flex-wrap gap-2 px-4 py-3">
      <SearchField
        label="Search incidents"
        placeholder="Search by mirror, Link or cause"
        value={query.q}
        onChange={(value) => set("q", value)}
      />
      {choicesOf(incidents, clusters, query).map((choice) => (
        <FilterSelect
          key={choice.filter}
          choice={choice}
          value={query[choice.filter]}
          onChange={(value) => set(choice.filter, value)}
        />
      ))}
      <button
        type="button"
        disabled={!Object.values(query).some(Boolean)}
        onClick={() => setQuery(Object.fromEntries(INCIDENT_FILTERS.map((name) => [name, undefined])))}
        className="button"
      >
        <X aria-hidden size={14} /> Clear filters
      </button>
    </div>
  );
}
