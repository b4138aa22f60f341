// Each Link as a tile in the colour of its status. The tiles grow to fill the room, and a name wraps rather than lose its end.
import type { ReactNode } from "react";
import { LANES, STATUSES } from "@/lib/model/vocabulary";
import type { LinkSummary } from "@/lib/views/overview";
import { affectedMirrors, type Fleet } from "../common/fleet";
import { StateIcon } from "../common/state";
import { SOLID } from "./solid";
import { PanelTitle } from "./wall-panels";

const MOST_TILES = 12;

function columnsFor(count: number): string {
  if (count <= 3) return "md:text-[1.3em]";
  return count <= 8 ? "md:grid-cols-2" : "md:grid-cols-3 md:text-[0.85em]";
}

function troubleOf(link: LinkSummary, fleet: Fleet): string {
  const broken = LANES.find((lane) => link.lanes[lane] === "failing" || link.lanes[lane] === "degraded");
  const unread = fleet.cluster(link.cluster).trouble ?? fleet.targetOf(link).trouble;
  const own = affectedMirrors(link)?.text ?? (broken ? `${broken} ${String(link.lanes[broken])}` : link.status);
  return unread ? `${own} · ${unread}` : own;
}

function Tile({ link, fleet }: { link: LinkSummary; fleet: Fleet }): ReactNode {
  return (
    <li
      className={`flex min-h-0 min-w-0 flex-col justify-center rounded-xl px-[0.7em] py-[0.3em] wrap-anywhere ${SOLID[link.status]}`}
    >
      <p className="text-[0.85em]">{fleet.cluster(link.cluster).shortName} →</p>
      <p className="text-[1.1em] leading-[1.1] font-bold">{fleet.targetOf(link).shortName}</p>
      <p className="flex items-center gap-[0.3em] text-[0.85em] font-medium">
        <StateIcon state={link.status} className="size-[1.1em]" />
        {troubleOf(link, fleet)}
      </p>
    </li>
  );
}

export function WallLinks({ links, fleet }: { links: LinkSummary[]; fleet: Fleet }): ReactNode {
  if (links.length === 0) return null;
  const rank = (link: LinkSummary): number => STATUSES.indexOf(link.status);
  const ranked = links.toSorted((a, b) => rank(a) - rank(b) || (b.mirrors.failing ?? 0) - (a.mirrors.failing ?? 0));
  const hidden = ranked.slice(MOST_TILES).map(({ status }) => status);
  const tally = STATUSES.filter((status) => hidden.includes(status))
    .map((status) => `${hidden.filter((one) => one === status).length} ${status}`)
    .join(", ");
  return (
    <section aria-label="Links" className="flex min-h-0 min-w-0 flex-1 flex-col gap-[0.3em]">
      <PanelTitle title="Links" more={hidden.length > 0 && `and ${hidden.length} more: ${tally}`} />
      <ul className={`grid min-h-0 flex-1 gap-[0.5em] md:auto-rows-fr ${columnsFor(links.length)}`}>
        {ranked.slice(0, MOST_TILES).map((link) => (
          <Tile key={link.id} link={link} fleet={fleet} />
        ))}
      </ul>
    </section>
  );
}
