import { X } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { MirrorFilters } from "@/lib/views/mirror-list";
import { setQuery } from "../data/use-query";
import { showMirrors } from "./show-mirrors";

export interface Choice {
  filter: keyof MirrorFilters;
  label: string;
  options: { value: string; text: string }[];
}

export function choiceOf(filter: Choice["filter"], label: string, values: readonly string[]): Choice {
  return { filter, label, options: values.map((value) => ({ value, text: value })) };
}

function Select({ choice: { filter, label, options }, value = "" }: { choice: Choice; value?: string }): ReactNode {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => setQuery({ [filter]: event.target.value })}
      className={`field w-32 grow truncate sm:w-38 sm:grow-0 ${value ? "border-link ring-link font-medium ring-1" : ""}`}
    >
      <option value="">{label}: any</option>
      {/* A pasted URL can name what is gone, and a filter that is in force must show. */}
      {value && !options.some((option) => option.value === value) && <option>{value}</option>}
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.text}
        </option>
      ))}
    </select>
  );
}

export function MirrorFilterBar({ filters, choices }: { filters: MirrorFilters; choices: Choice[] }): ReactNode {
  // The URL follows a keystroke a moment later, and a field that waited for it would lose its caret.
  const [typed, setTyped] = useState<string>();
  return (
    <div className="flex flex-wrap gap-2 px-4 pb-3">
      <input
        type="search"
        aria-label="Search mirrors"
        placeholder="Search by name, cluster or status"
        value={typed ?? filters.q ?? ""}
        onChange={({ target: { value } }) => {
          setTyped(value);
          setQuery({ q: value });
        }}
        onBlur={() => setTyped(undefined)}
        className="field grow basis-64"
      />
      {choices.map((choice) => (
        <Select key={choice.filter} choice={choice} value={filters[choice.filter]} />
      ))}
      <button
        type="button"
        disabled={!Object.values(filters).some(Boolean)}
        onClick={() => showMirrors({})}
        className="button"
      >
        <X aria-hidden size={14} /> Clear filters
      </button>
    </div>
  );
}
