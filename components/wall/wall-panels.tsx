// Sizes are in em, and the wall sets its font size from the screen's, so the same panels fill any screen.
import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { LANES, STATUSES } from "@/lib/model/vocabulary";
import { plural } from "@/lib/text";
import type { LinkSummary, OverviewView } from "@/lib/views/overview";
import { affectedMirrors, TINTS, type Fleet } from "../common/fleet";
import { LOOKS, StateIcon } from "../common/state";

const MOST_CAUSES = 4;
const MOST_LINKS = 6;
const PANEL = "card flex min-h-0 min-w-0 flex-col overflow-hidden px-[0.8em] py-[0.5em]";
const TITLE = "text-quiet text-[0.85em] font-semibold";
const ICON = "size-[1.1em]";

function PanelTitle({ title, more }: { title: string; more: string | false }): ReactNode {
  return (
    <div className={`mb-[0.3em] flex flex-wrap justify-between gap-x-[1em] ${TITLE}`}>
      <h2>{title}</h2>
      {more && <p className="text-ink">{more}</p>}
    </div>
  );
}

export function WallCounts({ counts }: Pick<OverviewView, "counts">): ReactNode {
  return (
    <ul aria-label="Mirrors by status" className="grid grid-cols-2 gap-[0.6em] md:grid-cols-5">
      {STATUSES.map((status) => (
        <li
          key={status}
          className={`card px-[0.8em] py-[0.4em] ${counts[status] ? `${LOOKS[status].text} ${TINTS[status] ?? ""}` : "text-quiet"}`}
        >
          <span
            className={`block text-[2.6em] leading-none tabular-nums ${counts[status] ? "font-bold" : "font-light"}`}
          >
            {counts[status] ?? 0}
          </span>
          <span className="flex items-center gap-[0.3em] font-medium">
            <StateIcon state={status} className={`${ICON} ${counts[status] ? "" : "opacity-50 grayscale"}`} />
            {status}
          </span>
        </li>
      ))}
    </ul>
  );
}

export function WallCauses({ causes: { items, total } }: Pick<OverviewView, "causes">): ReactNode {
  return (
    <section aria-label="Causes" className={PANEL}>
      <PanelTitle title="Causes" more={total > MOST_CAUSES && `and ${total - MOST_CAUSES} more`} />
      {total === 0 && <p className="text-quiet m-auto">None was found in what was read.</p>}
      <ol className="divide-line divide-y">
        {items.slice(0, MOST_CAUSES).map(({ id, severity, summary, mirrorCount }) => (
          <li key={id} className="py-[0.35em]">
            <p className={`flex items-center gap-[0.3em] text-[0.85em] font-bold ${LOOKS[severity].text}`}>
              <StateIcon state={severity} className={ICON} />
              {severity}
              {mirrorCount > 0 && ` · ${plural(mirrorCount, "mirror")}`}
            </p>
            <p className="font-medium wrap-anywhere md:line-clamp-2">{summary}</p>
          </li>
        ))}
      </ol>
    </section>
  );
}

function WallLink({ link, fleet }: { link: LinkSummary; fleet: Fleet }): ReactNode {
  const [source, target] = [fleet.cluster(link.cluster), fleet.targetOf(link)];
  const trouble = source.trouble ?? target.trouble;
  const affected = affectedMirrors(link);
  return (
    <li className={`rounded-lg px-[0.5em] py-[0.15em] ${TINTS[link.status] ?? "bg-page"}`}>
      <p className="flex items-center gap-x-[0.6em] font-semibold max-md:flex-wrap">
        <span className="mr-auto flex min-w-0 gap-[0.3em]">
          <span className="truncate">{source.shortName}</span>→<span className="truncate">{target.shortName}</span>
        </span>
        {trouble && (
          <span className="text-warn flex shrink-0 items-center gap-[0.3em] text-[0.85em]">
            <Unplug aria-hidden className={ICON} />
            {trouble}
          </span>
        )}
        {affected && <span className={`shrink-0 text-[0.85em] ${LOOKS[affected.status].text}`}>{affected.text}</span>}
      </p>
      <p className="grid text-[0.8em] md:grid-cols-3">
        {LANES.map((lane) => {
          const status = link.lanes[lane];
          return (
            <span key={lane} className={`flex items-center gap-[0.3em] ${status ? LOOKS[status].text : "text-quiet"}`}>
              {status && <StateIcon state={status} className={ICON} />}
              {lane} {status ?? "not used"}
            </span>
          );
        })}
      </p>
    </li>
  );
}

export function WallLinks({ links, fleet }: { links: LinkSummary[]; fleet: Fleet }): ReactNode {
  const rank = (link: LinkSummary): number => STATUSES.indexOf(link.status);
  const ranked = links.toSorted((a, b) => rank(a) - rank(b) || (b.mirrors.failing ?? 0) - (a.mirrors.failing ?? 0));
  const hidden = ranked.slice(MOST_LINKS).map(({ status }) => status);
  const tally = STATUSES.filter((status) => hidden.includes(status))
    .map((status) => `${hidden.filter((one) => one === status).length} ${status}`)
    .join(", ");
  return (
    <section aria-label="Links" className={PANEL}>
      <PanelTitle title="Links" more={hidden.length > 0 && `and ${hidden.length} more: ${tally}`} />
      {links.length === 0 && <p className="text-quiet m-auto">None was found.</p>}
      <ul className="space-y-[0.45em]">
        {ranked.slice(0, MOST_LINKS).map((link) => (
          <WallLink key={link.id} link={link} fleet={fleet} />
        ))}
      </ul>
    </section>
  );
}
