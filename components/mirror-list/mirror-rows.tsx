// Only the rows in sight are drawn, and only those near them are fetched.
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import { trafficText } from "@/lib/display/remarks";
import { WINDOW_ROWS, type MirrorListView, type MirrorSummary } from "@/lib/views/mirror-list";
import { mirrorUrl } from "../common/urls";
import { PageLink } from "../common/page-link";
import { StateBadge } from "../common/state";
import type { Fleet } from "../common/fleet";
import { useHydrated } from "../data/use-hydrated";
import { forgetReturn, placeReturnedTo, rememberPlace } from "./list-place";

const ROW_HEIGHT = 37;
/** The server cannot measure the list, and draws the rows that fill its greatest height. */
const INITIAL_RECT = { width: 0, height: 512 };
/** The window moves by a third of its length, and keeps that much on either side of what is in sight. */
const STRIDE = WINDOW_ROWS / 3;
const ROW = "flex flex-wrap items-center gap-x-3 px-4 md:grid md:grid-cols-[6rem_3fr_1.5fr_1.5fr_8rem]";
const DETAIL = "text-quiet min-w-0 text-xs wrap-anywhere md:text-[13px]";

function Cells({ mirror, fleet }: { mirror: MirrorSummary; fleet: Fleet }): ReactNode {
  return (
    <>
      <span role="cell">
        <StateBadge state={mirror.status} />
      </span>
      <span role="cell" className="min-w-0 wrap-anywhere max-md:order-first max-md:basis-full max-md:pb-1">
        <PageLink to={mirrorUrl(mirror)} className="text-link mr-2 font-medium hover:underline">
          {mirror.namespace}/{mirror.name}
        </PageLink>{" "}
        {mirror.traffic && <span className={DETAIL}>{trafficText(mirror.traffic, mirror.hasApplicationErrors)}</span>}
      </span>
      <span role="cell" title={mirror.cluster} className={DETAIL}>
        {fleet.cluster(mirror.cluster).shortName}
      </span>
      <span role="cell" className={DETAIL}>
        <span className="md:hidden">→ </span>
        {mirror.link ?? "several"}
      </span>
      <span role="cell" className={DETAIL}>
        {mirror.mode}
      </span>
    </>
  );
}

export function MirrorRows({
  list: { total, start, rows },
  fleet,
  onScrollTo,
}: {
  list: MirrorListView;
  fleet: Fleet;
  onScrollTo: (start: number) => void;
}): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [place] = useState(placeReturnedTo);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing that it returns is passed to a memoised child
  const virtualizer = useVirtualizer({
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    initialRect: INITIAL_RECT,
    initialOffset: place?.offset,
    initialMeasurementsCache: place?.rows,
  });
  useEffect(() => {
    if (!place) return undefined;
    // The parts above the list take their heights in the first frame.
    const frame = requestAnimationFrame(() => {
      forgetReturn();
      scrollBy(0, (scroller.current?.getBoundingClientRect().top ?? place.top) - place.top);
    });
    return () => cancelAnimationFrame(frame);
  }, [place]);
  const leave = ({ currentTarget }: MouseEvent): void =>
    rememberPlace({
      top: currentTarget.getBoundingClientRect().top,
      offset: currentTarget.scrollTop,
      rows: virtualizer.measurementsCache.slice(),
    });
  const isHydrated = useHydrated();
  const items = virtualizer.getVirtualItems();
  const wantedStart = Math.max(0, Math.floor((items[0]?.index ?? 0) / STRIDE) - 1) * STRIDE;
  useEffect(() => onScrollTo(wantedStart), [onScrollTo, wantedStart]);
  // The browser would glide there, and stop on the way when a row that arrives has another height.
  const jumpToEitherEnd = (event: KeyboardEvent): void => {
    if (event.key !== "Home" && event.key !== "End") return;
    event.preventDefault();
    virtualizer.scrollToIndex(event.key === "Home" ? 0 : total - 1);
  };
  return (
    <div role="table" aria-label="Mirrors, worst first" aria-rowcount={total + 1}>
      <div role="row" aria-rowindex={1} className={`${ROW} text-quiet pb-1.5 text-xs font-medium max-md:sr-only`}>
        {["Status", "Mirror", "In cluster", "Link", "Mode"].map((heading) => (
          <span key={heading} role="columnheader">
            {heading}
          </span>
        ))}
      </div>
      <div
        ref={scroller}
        role="rowgroup"
        tabIndex={0}
        onKeyDown={jumpToEitherEnd}
        onClickCapture={leave}
        className="max-h-[min(32rem,75dvh)] overflow-y-auto"
      >
        <div className="relative" style={isHydrated ? { height: virtualizer.getTotalSize() } : undefined}>
          {items.map(({ index, start: top }) => {
            const mirror = rows[index - start];
            return (
              <div
                key={mirror ? mirrorUrl(mirror) : index}
                ref={virtualizer.measureElement}
                role="row"
                aria-rowindex={index + 2}
                data-index={index}
                style={isHydrated ? { position: "absolute", top, minHeight: ROW_HEIGHT } : undefined}
                className={`${ROW} border-line hover:bg-page inset-x-0 border-t py-2`}
              >
                {mirror ? (
                  <Cells mirror={mirror} fleet={fleet} />
                ) : (
                  <span role="cell" className="text-quiet">
                    Loading…
                  </span>
                )}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}
