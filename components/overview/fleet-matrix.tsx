// A dense fleet as a table: callers down, targets across, and three marks for every Link.
import { memo, useState, type KeyboardEvent, type ReactNode } from "react";
import { layOutMatrix } from "@/lib/layout/fleet-layout";
import type { Status } from "@/lib/model/report";
import { LANES, STATUSES } from "@/lib/model/vocabulary";
import type { LinkSummary } from "@/lib/views/overview";
import { describeLink, type Fleet, type FleetCluster } from "../common/fleet";
import { PageLink } from "../common/page-link";
import { StateIcon } from "../common/state";
import { linkUrl } from "../common/urls";
import { Trouble } from "./cluster-node";

const ALARMS: Partial<Record<Status, string>> = {
  failing: "bg-bad-soft ring-bad ring-2 ring-inset",
  degraded: "bg-warn-soft ring-warn ring-1 ring-inset",
};

/** Among hundreds of Links the sound ones are small marks, so that the others stand out. */
function LaneMark({ status }: { status: Status | null }): ReactNode {
  return (
    <span className="grid size-3 place-items-center">
      {status === "working" ? (
        <span className="bg-good size-1.5 rounded-full" />
      ) : status === "untested" ? (
        <span className="border-wire size-1.5 rounded-full border" />
      ) : (
        status && <StateIcon state={status} size={12} />
      )}
    </span>
  );
}

const LinkCell = memo(
  function LinkCell({ link, label, isTabStop }: { link: LinkSummary; label: string; isTabStop: boolean }): ReactNode {
    return (
      <PageLink
        to={linkUrl(link)}
        aria-label={label}
        title={label}
        data-link={link.id}
        tabIndex={isTabStop ? 0 : -1}
        className={`hover:bg-band flex h-6 items-center justify-center rounded-sm ${ALARMS[link.status] ?? ""}`}
      >
        {LANES.map((lane) => (
          <LaneMark key={lane} status={link.lanes[lane]} />
        ))}
      </PageLink>
    );
  },
  // The label says all that is drawn, so most cells can be left alone.
  (before, after) => before.label === after.label && before.isTabStop === after.isTabStop,
);

function Name({ cluster: { name, shortName, trouble } }: { cluster: FleetCluster }): ReactNode {
  return (
    <span title={name} data-cluster={name} data-trouble={trouble} className="wrap-anywhere">
      {shortName} {trouble && <Trouble text={trouble} />}
    </span>
  );
}

/** The matrix is one tab stop. Left and right go through the Links in order; up and down keep to a target. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const current = event.target as HTMLAnchorElement;
  const columnOf = (link: Element): number | undefined => link.closest("td")?.cellIndex;
  const isVertical = event.key === "ArrowUp" || event.key === "ArrowDown";
  const links = [...event.currentTarget.querySelectorAll("a")].filter(
    (link) => !isVertical || columnOf(link) === columnOf(current),
  );
  links[links.indexOf(current) + step]?.focus();
}

export function FleetMatrix({ links, fleet }: { links: LinkSummary[]; fleet: Fleet }): ReactNode {
  const { targets, rows } = layOutMatrix(links);
  const [focused, setFocused] = useState<string>();
  const tabStop = links.some(({ id }) => id === focused) ? focused : rows[0]?.cells.flat()[0]?.id;
  const tint = ({ trouble }: FleetCluster): string => (trouble ? "bg-warn-soft" : "");
  return (
    <>
      <p className="text-quiet mb-2 flex flex-wrap items-center gap-x-3 text-xs">
        Each cell: traffic, probe, api. A framed cell has a broken lane or mirror. Arrow keys move.
        {STATUSES.map((status) => (
          <span key={status} className="flex items-center gap-1">
            <LaneMark status={status} /> {status}
          </span>
        ))}
      </p>
      <div className="overflow-x-auto">
        <table
          onKeyDown={moveFocus}
          onFocus={({ target }) => setFocused(target.dataset.link)}
          className="w-full text-xs"
        >
          <thead>
            <tr>
              <th
                scope="col"
                className="text-quiet bg-card sticky left-0 pr-2 pb-1 text-right align-bottom font-normal"
              >
                Caller ↓ Target →
              </th>
              {targets.map(fleet.cluster).map((target) => (
                <th key={target.name} scope="col" className={`min-w-10 py-1 align-bottom ${tint(target)}`}>
                  <span className="inline-block max-h-36 rotate-180 text-left font-medium [writing-mode:vertical-rl]">
                    <Name cluster={target} />
                  </span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ cluster, cells }) => (
              <tr key={cluster} className={tint(fleet.cluster(cluster))}>
                <th scope="row" className="bg-card sticky left-0 w-32 min-w-32 pr-2 text-right font-medium">
                  <Name cluster={fleet.cluster(cluster)} />
                </th>
                {cells.map((cell, column) => (
                  <td
                    key={targets[column]}
                    className={`border-line/60 border p-0 ${cell[0] ? tint(fleet.targetOf(cell[0])) : ""}`}
                  >
                    {cell.map((link) => (
                      <LinkCell
                        key={link.id}
                        link={link}
                        label={describeLink(link, fleet)}
                        isTabStop={link.id === tabStop}
                      />
                    ))}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
