// A hop or edge that can be selected. The path is one tab stop, and the arrow keys move within it.
import { createContext, useContext, type ComponentProps, type KeyboardEvent, type ReactNode } from "react";
import type { EdgePart, HopPart } from "@/lib/layout/path-parts";
import { LANE_NAMES } from "@/lib/display/lanes";
import { hopName } from "../common/names";

export interface Selection {
  selected: string | undefined;
  /** The part that Tab leads to. */
  entry: string | undefined;
  select: (id: string | undefined) => void;
}

/** Without one, a path is only a picture. */
export const SelectionContext = createContext<Selection | undefined>(undefined);

export function partName(part: HopPart | EdgePart): string {
  const name =
    "hop" in part
      ? hopName(part.hop.kind, part.lane)
      : `${hopName(part.from.hop.kind, part.lane)} → ${hopName(part.to.hop.kind, part.lane)}`;
  const where = [part.branch?.name, part.lane !== "traffic" && LANE_NAMES[part.lane]].filter(Boolean);
  return where.length > 0 ? `${name} (${where.join(", ")})` : name;
}

const DIRECTIONS: Partial<Record<string, [x: number, y: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const [x, y] = DIRECTIONS[event.key] ?? [];
  if (x === undefined || y === undefined) return;
  event.preventDefault();
  const middleOf = (element: Element): [number, number] => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [left + width / 2, top + height / 2];
  };
  const [fromX, fromY] = middleOf(event.currentTarget);
  const parts = event.currentTarget.closest("[data-path]")?.querySelectorAll<HTMLElement>("[data-part]") ?? [];
  const [nearest] = [...parts]
    .map((part) => {
      const [toX, toY] = middleOf(part);
      const [dx, dy] = [toX - fromX, toY - fromY];
      return { part, ahead: dx * x + dy * y, aside: Math.abs(dx * y + dy * x) };
    })
    .filter(({ ahead }) => ahead > 16)
    .sort((a, b) => a.ahead + a.aside * 2 - (b.ahead + b.aside * 2));
  nearest?.part.focus();
}

export function PartButton({
  part: id,
  className = "",
  children,
  title,
}: { part: string } & Pick<ComponentProps<"button">, "className" | "children" | "title">): ReactNode {
  const selection = useContext(SelectionContext);
  if (!selection) return <div {...{ className, title }}>{children}</div>;
  const isSelected = selection.selected === id;
  return (
    <button
      type="button"
      data-part={id}
      title={title}
      aria-pressed={isSelected}
      tabIndex={selection.entry === id ? 0 : -1}
      onClick={() => selection.select(isSelected ? undefined : id)}
      onKeyDown={(event) => (event.key === "Escape" ? selection.select(undefined) : moveFocus(event))}
      className={`ring-link pointer-events-auto ${isSelected ? "ring-3" : "hover:ring-1"} ${className}`}
    >
      {children}
    </button>
  );
}
