import type { ReactNode } from "react";
import type { MarkedLane } from "@/lib/display/lanes";
import type { CallerReport, ProbeReport } from "@/lib/model/report";
import { inspect } from "@/lib/views/inspect";
import type { ViewBase } from "@/lib/views/view";
import { setQuery, useQuery } from "../data/use-query";
import { PathGraph } from "../graph/path-graph";
import { Inspector } from "./inspector";

function select(id: string | undefined): void {
  setQuery({ select: id, object: undefined });
}

/** A path whose hops and edges can be selected. */
export function InspectedPath({
  lanes,
  probes,
  callers = [],
  view,
}: {
  lanes: MarkedLane[];
  probes: readonly ProbeReport[];
  callers?: readonly CallerReport[];
  view: ViewBase;
}): ReactNode {
  const { select: selected } = useQuery();
  const inspection = inspect(lanes, probes, selected);
  const close = (): void => {
    document.querySelector<HTMLElement>("[data-part][aria-pressed=true]")?.focus();
    select(undefined);
  };
  const detail = inspection && <Inspector inspection={inspection} callers={callers} view={view} onClose={close} />;
  return <PathGraph lanes={lanes} clusters={view.clusters} selection={{ selected, select, detail }} />;
}
