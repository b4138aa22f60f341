import type { ReactNode } from "react";
import { groupBy, unique } from "@/lib/collections";
import type { MirrorReport } from "@/lib/model/report";
import { setQuery, useQuery } from "../data/use-query";
import { useView } from "../data/use-view";

function Picker({
  name,
  label,
  value,
  children,
}: {
  name: string;
  label: string;
  value: string;
  children: ReactNode;
}): ReactNode {
  return (
    <label className="text-quiet flex items-center gap-1.5 text-[13px]">
      {label}
      <select
        value={value}
        onChange={({ target }) => setQuery({ [name]: target.value })}
        className="field text-ink max-w-36 2xl:max-w-52"
      >
        {children}
      </select>
    </label>
  );
}

export function PortPicker({ mirror: { ports } }: { mirror: MirrorReport }): ReactNode {
  const picked = Number(useQuery().port);
  if (ports.length < 2) return null;
  return (
    <Picker name="port" label="Port" value={ports.includes(picked) ? String(picked) : ""}>
      <option value="">All</option>
      {ports.map((port) => (
        <option key={port}>{port}</option>
      ))}
    </Picker>
  );
}

export function useCallers(cluster: string): readonly string[] {
  const { at } = useQuery();
  return useView("callers", { cluster, at }, { keepPreviousData: true }).view?.callers ?? [];
}

export function CallerPicker({ mirror: { cluster, namespace } }: { mirror: MirrorReport }): ReactNode {
  const { caller = "" } = useQuery();
  const callers = unique([...useCallers(cluster), caller]).filter(Boolean);
  const namespaces = [...groupBy(callers, (one) => one.split("/")[0])].sort(
    ([a], [b]) => Number(b === namespace) - Number(a === namespace),
  );
  return (
    <Picker name="caller" label="Caller" value={caller}>
      <option value="">Any meshed pod</option>
      {namespaces.map(([name, own]) => (
        <optgroup key={name} label={name}>
          {own.map((one) => (
            <option key={one}>{one}</option>
          ))}
        </optgroup>
      ))}
    </Picker>
  );
}
