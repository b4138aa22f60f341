import type { Edge, EdgeProps } from "@xyflow/react";
import type { ReactNode } from "react";
import type { PlacedEdge } from "@/lib/layout/path-layout";
import type { Severity } from "@/lib/report/schema";

export type WireEdge = Edge<{ placed: PlacedEdge; severity: Severity | undefined }, "wire">;

const COLOURS = { error: "var(--color-bad)", warning: "var(--color-warn)", info: "var(--color-wire)" };

function Mark({ severity, radius }: { severity: Severity; radius: number }): ReactNode {
  const arm = radius * 0.38;
  const glyph =
    severity === "error"
      ? `M${-arm} ${-arm}L${arm} ${arm}M${arm} ${-arm}L${-arm} ${arm}`
      : `M0 ${-arm * 1.2}V${arm * 0.3}M0 ${arm * 1.25}v0.1`;
  return (
    <>
      <circle r={radius} fill={COLOURS[severity]} stroke="white" strokeWidth={2} />
      <path d={glyph} stroke="white" strokeWidth={radius / 4.5} strokeLinecap="round" />
    </>
  );
}

function Wire({ data }: EdgeProps<WireEdge>): ReactNode {
  if (!data) return null;
  const { placed, severity } = data;
  const { from, to, lane, label } = placed;
  const [start, end, y] = [from.x + from.width, to.x, to.y + to.height / 2];
  const middle = (start + end) / 2;
  const isLoud = severity === "error" && lane === "traffic";
  const isGuess = !from.hop.resolved || !to.hop.resolved;
  return (
    <g
      data-edge={placed.id}
      data-severity={severity}
      fill="none"
      stroke={COLOURS[severity ?? "info"]}
      strokeWidth={isLoud ? 4 : lane === "traffic" ? 2 : 1.25}
    >
      <path d={`M${start} ${y}H${end - 1}`} strokeDasharray={isGuess && !severity ? "4 4" : undefined} />
      {severity ? (
        <>
          <path d={`M${middle} ${label.y + label.height - 6}V${y}`} strokeWidth={isLoud ? 3 : 1} />
          <g transform={`translate(${middle} ${y})`}>
            <Mark severity={severity} radius={isLoud ? 16 : 10} />
          </g>
        </>
      ) : (
        <path d={`M${end - 7} ${y - 4.5}l6 4.5l-6 4.5`} />
      )}
    </g>
  );
}

export const EDGE_TYPES = { wire: Wire };
