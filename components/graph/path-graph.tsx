import { ReactFlow } from "@xyflow/react";
import { useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { layOutPath } from "@/lib/layout/path-layout";
import type { MarkedLane } from "@/lib/report/lanes";
import type { ClusterReport } from "@/lib/report/schema";
import { flowEdges, flowNodes } from "./flow";
import { NODE_TYPES } from "./nodes";
import { EDGE_TYPES } from "./wire";

/** The path at its natural size. It scrolls sideways in a narrow window, and never zooms. */
export function PathGraph({ lanes, clusters }: { lanes: MarkedLane[]; clusters: ClusterReport[] }): ReactNode {
  const frame = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const layout = layOutPath(lanes, width);
  return (
    <section
      ref={frame}
      tabIndex={0}
      aria-label="Path. The table under Every hop has the same in words."
      className="overflow-x-auto"
    >
      <div style={{ width: layout.width, height: layout.height }}>
        {width > 0 && (
          <ReactFlow
            nodes={flowNodes(layout, clusters)}
            edges={flowEdges(layout)}
            nodeTypes={NODE_TYPES}
            edgeTypes={EDGE_TYPES}
            zIndexMode="manual"
            nodesDraggable={false}
            nodesConnectable={false}
            nodesFocusable={false}
            edgesFocusable={false}
            elementsSelectable={false}
            panOnDrag={false}
            panActivationKeyCode={null}
            zoomOnScroll={false}
            zoomOnPinch={false}
            zoomOnDoubleClick={false}
            preventScrolling={false}
          />
        )}
      </div>
    </section>
  );
}
