// Each Link as a tile in the colour of its status. The tiles grow to fill the room, and no name loses its end.
import type { ReactNode } from "react";
import { endsOfNames } from "@/lib/layout/fleet-names";
import { LANES, STATUSES } from "@/lib/model/vocabulary";
import type { LinkSummary } from "@/lib/views/overview";
import { affectedMirrors, type Fleet } from "../common/fleet";
import { StateIcon } from "../common/state";
import { SOLID } from "./solid";
import { PanelTitle } from "./wall-panels";

const MOST_TILES = 12;
const LONGEST_NAME = 20;
const MOST_IN_ONE_COLUMN = 3;

function columnsFor(count: number): string {
  if (count <= MOST_IN_ONE_COLUMN) return "md:text-[1.3em]";
  return count <= 8 ? "md:grid-cols-2" : "md:grid-cols-3 md:text-[0.85em]";
}

function troubleOf(link: LinkSummary, fleet: Fleet): string {
  const broken = LANES.find((lane) => link.lanes[lane] === "failing" || link.lanes[lane] === "degraded");
  const unread = fleet.cluster(link.cluster).trouble ?? fleet.targetOf(link).trouble;
  const own = affectedMirrors(link)?.text ?? (broken ? `${broken} ${String(link.lanes[broken])}` : link.status);
  return unread ? `${own} · ${unread}` : own;
}

function Lanes({ link: { lanes } }: { link: LinkSummary }): ReactNode {
  return (
    <ul className="shrink-0 text-[0.8em] max-md:hidden">
      {LANES.map((lane) => {
        const status = lanes[lane];
        return (
          status && (
            <li key={lane} className="flex items-center gap-[0.3em]">
              <StateIcon state={status} className="size-[1.1em]" />
              {lane} {status}
            </li>
          )
        );
      })}
    </ul>
  );
}

interface TileProps {
  link: LinkSummary;
  fleet: Fleet;
  shorten: (name: string) => string;
  hasLanes: boolean;
}

function Tile({ link, fleet, shorten, hasLanes }: TileProps): ReactNode {
  return (
    <li
      className={`flex min-h-0 min-w-0 items-center gap-[0.5em] rounded-xl px-[0.7em] py-[0.3em] ${SOLID[link.status]}`}
    >
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="text-[0.85em]">{shorten(fleet.cluster(link.cluster).shortName)} →</p>
        <p className="text-[1.1em] leading-[1.1] font-bold">{shorten(fleet.targetOf(link).shortName)}</p>
        <p className="flex items-center gap-[0.3em] text-[0.85em] font-medium">
          <StateIcon state={link.status} className="size-[1.1em]" />
          {troubleOf(link, fleet)}
        </p>
      </div>
      {hasLanes && <Lanes link={link} />}
    </li>
  );
}

export function WallLinks({ links, fleet }: { links: LinkSummary[]; fleet: Fleet }): ReactNode {
  if (links.length === 0) return null;
  const rank = (link: LinkSummary): number => STATUSES.indexOf(link.status);
  const ranked = links.toSorted((a, b) => rank(a) - rank(b) || (b.mirrors.failing ?? 0) - (a.mirrors.failing ?? 0));
  const names = links.flatMap((link) => [fleet.cluster(link.cluster).shortName, fleet.targetOf(link).shortName]);
  const shorten = endsOfNames(names, links.length > MOST_IN_ONE_COLUMN ? LONGEST_NAME : 2 * LONGEST_NAME);
  const hidden = ranked.slice(MOST_TILES).map(({ status }) => status);
  const tally = STATUSES.filter((status) => hidden.includes(status))
    .map((status) => `${hidden.filter((one) => one === status).length} ${status}`)
    .join(", ");
  return (
    <section aria-label="Links" className="flex min-h-0 min-w-0 flex-1 flex-col gap-[0.3em]">
      <PanelTitle title="Links" more={hidden.length > 0 && `not shown: ${tally}`} />
      <ul className={`grid min-h-0 flex-1 gap-[0.5em] md:auto-rows-fr ${columnsFor(links.length)}`}>
        {ranked.slice(0, MOST_TILES).map((link) => (
          <Tile key={link.id} {...{ link, fleet, shorten }} hasLanes={links.length <= MOST_IN_ONE_COLUMN} />
        ))}
      </ul>
    </section>
  );
}
