import { ReactFlow } from "@xyflow/react";
import { useId, useLayoutEffect, useRef, useState, type ComponentProps, type ReactNode } from "react";
import { layOutPath, type PathLayout } from "@/lib/layout/path-layout";
import type { MarkedLane } from "@/lib/display/lanes";
import type { ClusterReport } from "@/lib/model/report";
import { listed } from "@/lib/text";
import { useWidth } from "../common/use-width";
import { flowEdges, flowNodes } from "./flow";
import { severityOf } from "./marks";
import { NODE_TYPES } from "./nodes";
import { SelectionContext, type Selection } from "./part-button";
import { PathList } from "./path-list";
import { STILL_FLOW } from "./still-flow";
import { EDGE_TYPES } from "./wire";

const NARROWEST_GRAPH = 700;
const ROOM_AFTER = 180;

function Drawing({ layout, clusters }: { layout: PathLayout; clusters: readonly ClusterReport[] }): ReactNode {
  return (
    <div data-picture style={{ width: layout.width, height: layout.height }}>
      <ReactFlow
        id={useId()}
        nodes={flowNodes(layout, clusters)}
        edges={flowEdges(layout)}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        zIndexMode="manual"
        {...STILL_FLOW}
      />
    </div>
  );
}

/** Where a path is wider than the window, it starts with what matters in view. */
function Scroller({
  layout,
  selected,
  ...rest
}: { layout: PathLayout; selected?: string } & ComponentProps<"div">): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const { hops, edges } = layout;
  const edge = edges.find(({ id }) => id === selected) ?? edges.find((one) => severityOf(one) === "error");
  const [x = 0] = useState(hops.find(({ id }) => id === selected)?.x ?? edge?.middle.x);
  useLayoutEffect(() => {
    const element = frame.current;
    if (element && x > element.clientWidth - ROOM_AFTER) element.scrollLeft = x - element.clientWidth + ROOM_AFTER;
  }, [x]);
  return <div ref={frame} role="group" className="overflow-x-auto" {...rest} />;
}

export interface PathGraphProps {
  lanes: MarkedLane[];
  clusters: readonly ClusterReport[];
  /** Lets hops and edges be selected. `detail` is what is shown of the selected one. */
  selection?: Omit<Selection, "entry"> & { detail: ReactNode };
}

/** The path at its natural size. It scrolls sideways rather than zoom, and on a phone it is a list. */
export function PathGraph({ lanes, clusters, selection }: PathGraphProps): ReactNode {
  const [frame, width] = useWidth();
  const layout = layOutPath(lanes, width);
  const entry = [...layout.hops, ...layout.edges].find(({ id }) => id === selection?.selected) ?? layout.hops[0];
  const detailOf = (id: string): ReactNode =>
    id === selection?.selected && <div className="py-2">{selection.detail}</div>;
  return (
    <SelectionContext value={selection && { ...selection, entry: entry?.id }}>
      <div ref={frame} data-path className="space-y-3">
        {width >= NARROWEST_GRAPH ? (
          <>
            <Scroller
              layout={layout}
              selected={selection?.selected}
              tabIndex={selection ? undefined : 0}
              aria-label={selection ? "Path. The arrow keys move along it, and Enter selects." : "Path"}
            >
              <Drawing layout={layout} clusters={clusters} />
            </Scroller>
            {layout.leftOut.length > 0 && (
              <p className="text-quiet text-[13px]">
                Not drawn:{" "}
                {listed(
                  layout.leftOut.map(({ name, status }) => `${name} (${status})`),
                  8,
                )}
                .
              </p>
            )}
            {selection?.detail}
          </>
        ) : width > 0 ? (
          <div data-picture role="group" aria-label="Path">
            <PathList lanes={lanes} clusters={clusters} detailOf={detailOf} />
          </div>
        ) : (
          // Keeps the graph's room in the server's HTML, where a `style` attribute is not allowed.
          <svg aria-hidden height={layout.height} className="bg-band w-full rounded-lg" />
        )}
      </div>
    </SelectionContext>
  );
}
