import type { Edge, EdgeProps } from "@xyflow/react";
import type { ReactNode } from "react";
import type { PlacedEdge, PlacedHop } from "@/lib/layout/path-layout";
import type { Severity } from "@/lib/model/report";

export type WireEdge = Edge<{ placed: PlacedEdge; severity: Severity | undefined; isLabelled: boolean }, "wire">;

const COLOURS = { error: "var(--color-bad)", warning: "var(--color-warn)", info: "var(--color-wire)" };

function Mark({ severity, radius }: { severity: Severity; radius: number }): ReactNode {
  const arm = radius * 0.38;
  const glyph =
    severity === "error"
      ? `M${-arm} ${-arm}L${arm} ${arm}M${arm} ${-arm}L${-arm} ${arm}`
      : `M0 ${-arm * 1.2}V${arm * 0.3}M0 ${arm * 1.25}v0.1`;
  return (
    <>
      <circle r={radius} fill={COLOURS[severity]} stroke="var(--color-on-fill)" strokeWidth={2} />
      <path d={glyph} stroke="var(--color-on-fill)" strokeWidth={radius / 4.5} strokeLinecap="round" />
    </>
  );
}

/** A probe's result hangs below its hop. */
function undersideOf({ y, height, hop }: PlacedHop): number {
  return y + height + (hop.probe ? 9 : 0);
}

/** A branch leaves the hop before it by its underside and joins the same way, so that it crosses no other edge. */
function courseOf({ from, to }: PlacedEdge): string {
  const [start, end] = [from.x + from.width, to.x - 1];
  const [startY, endY] = [from.y + from.height / 2, to.y + to.height / 2];
  if (to.y > from.y) return `M${from.x + from.width / 2} ${undersideOf(from)}V${endY - 10}q0 10 10 10H${end}`;
  if (to.y < from.y) return `M${start} ${startY}H${to.x + to.width / 2 - 10}q10 0 10 -10V${undersideOf(to) + 1}`;
  return `M${start} ${startY}H${end}`;
}

function arrowUp({ to }: PlacedEdge): string {
  return `M${to.x + to.width / 2 - 4.5} ${undersideOf(to) + 7}l4.5 -6l4.5 6`;
}

function Wire({ data }: EdgeProps<WireEdge>): ReactNode {
  if (!data) return null;
  const { placed, severity, isLabelled } = data;
  const { from, to, lane, label, middle, isConfirmed, traffic } = placed;
  const [end, y] = [to.x, to.y + to.height / 2];
  const isLoud = severity === "error" && lane === "traffic";
  const carriesCalls = !!traffic?.successRatio;
  const isGuess = (!from.hop.resolved || !to.hop.resolved) && !carriesCalls;
  const plain = isConfirmed ? "var(--color-good)" : carriesCalls ? "var(--color-link)" : COLOURS.info;
  return (
    <g
      data-edge={placed.id}
      data-severity={severity}
      data-confirmed={isConfirmed || undefined}
      fill="none"
      stroke={severity ? COLOURS[severity] : plain}
      strokeWidth={isLoud ? 4 : isConfirmed || carriesCalls ? 3.5 : lane === "traffic" ? 2 : 1.25}
    >
      <path d={courseOf(placed)} strokeDasharray={isGuess && !severity ? "4 4" : undefined} />
      {severity ? (
        <>
          {isLabelled && (
            <path d={`M${middle.x} ${label.y + label.height - 6}V${middle.y}`} strokeWidth={isLoud ? 3 : 1} />
          )}
          <g transform={`translate(${middle.x} ${middle.y})`}>
            <Mark severity={severity} radius={isLoud ? 14 : 9} />
          </g>
        </>
      ) : (
        <path d={from.y > to.y ? arrowUp(placed) : `M${end - 7} ${y - 4.5}l6 4.5l-6 4.5`} />
      )}
    </g>
  );
}

export const EDGE_TYPES = { wire: Wire };
