import { useState, type ReactNode } from "react";

export interface Choice<Filter = string> {
  filter: Filter;
  label: string;
  options: { value: string; text: string }[];
}

interface FieldProps {
  value: string | undefined;
  onChange: (value: string) => void;
}

export function choiceOf<Filter extends string>(
  filter: Filter,
  label: string,
  values: readonly string[],
): Choice<Filter> {
  return { filter, label, options: values.map((value) => ({ value, text: value })) };
}

export function FilterSelect({
  choice: { label, options },
  value = "",
  onChange,
}: FieldProps & { choice: Choice }): ReactNode {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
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

export function SearchField({
  label,
  placeholder,
  value = "",
  onChange,
}: FieldProps & { label: string; placeholder: string }): ReactNode {
  // The URL follows a keystroke a moment later, and a field that waited for it would lose its caret.
  const [typed, setTyped] = useState<string>();
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={placeholder}
      value={typed ?? value}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(target.value);
      }}
      onBlur={() => setTyped(undefined)}
      className="field grow basis-64"
    />
  );
}
