// Each calling cluster beside its targets, with three wires for every Link.
import type { ReactNode } from "react";
import { layOutFans } from "@/lib/layout/fleet-layout";
import type { Lane, Status } from "@/lib/model/report";
import { LANES } from "@/lib/model/vocabulary";
import { plural } from "@/lib/text";
import type { LinkSummary } from "@/lib/views/overview";
import { totalOf } from "@/lib/views/tally";
import { linkUrl } from "../common/urls";
import { PageLink } from "../common/page-link";
import { LOOKS, StateIcon } from "../common/state";
import { useWidth } from "../common/use-width";
import { ClusterNode } from "./cluster-node";
import { describeLink, affectedMirrors, TINTS, type Fleet } from "../common/fleet";

const STROKES: Record<Status, string> = {
  failing: "border-t-2 border-dashed",
  degraded: "border-t-2 border-dashed",
  unknown: "border-t-2 border-dotted",
  untested: "border-t",
  working: "border-t-2",
};

function Wire({ lane, status }: { lane: Lane; status: Status | null }): ReactNode {
  if (!status) return <span className="text-quiet text-center">no {lane === "traffic" ? "gateway" : lane}</span>;
  const { text, border } = LOOKS[status];
  const stroke = `min-w-1 ${STROKES[status]} ${border}`;
  const alarm = TINTS[status] ? `font-semibold ${TINTS[status]}` : "";
  return (
    <span data-lane={lane} data-status={status} className={`flex items-center ${text} ${alarm}`}>
      <span className={`w-[calc(50%-4rem)] ${stroke}`} />
      <span className="flex items-center gap-1 px-1 whitespace-nowrap">
        <StateIcon state={status} size={13} />
        {lane} {status}
      </span>
      <span className={`flex-1 ${stroke}`} />
      <span className={`border-y-4 border-l-[6px] border-y-transparent ${border}`} />
    </span>
  );
}

function LinkRow({ link, fleet, isRoomy }: { link: LinkSummary; fleet: Fleet; isRoomy: boolean }): ReactNode {
  const affected = affectedMirrors(link);
  const description = describeLink(link, fleet);
  return (
    <PageLink
      to={linkUrl(link)}
      title={description}
      data-link={link.id}
      className={`hover:ring-link relative grid flex-1 grid-cols-[minmax(8.5rem,1fr)_minmax(0,38%)] rounded-r-lg hover:ring-1 ${isRoomy ? "sm:grid-cols-[1fr_30%]" : ""}`}
    >
      <span className="sr-only">{description}</span>
      <span
        aria-hidden
        className={`grid content-center text-xs ${isRoomy ? "gap-0.5 py-1.5 leading-5" : "py-0.5 leading-[15px]"}`}
      >
        {LANES.map((lane) => (
          <Wire key={lane} lane={lane} status={link.lanes[lane]} />
        ))}
      </span>
      <span aria-hidden className="grid min-w-0">
        <ClusterNode cluster={fleet.targetOf(link)} isRoomy={isRoomy}>
          {affected ? (
            <span className={`font-semibold ${LOOKS[affected.status].text}`}>{affected.text}</span>
          ) : (
            plural(totalOf(link.mirrors), "mirror")
          )}
        </ClusterNode>
      </span>
    </PageLink>
  );
}

export function FleetFans({
  links,
  fleet,
  isRoomy,
}: {
  links: LinkSummary[];
  fleet: Fleet;
  isRoomy: boolean;
}): ReactNode {
  const [frame, width] = useWidth();
  const gap = isRoomy ? "gap-3" : "gap-1.5";
  return (
    <div ref={frame} className="grid auto-cols-fr grid-flow-col items-start gap-4">
      {layOutFans(links, width).map((fans, column) => (
        <div key={column} className={`grid min-w-0 ${gap}`}>
          {fans.map((fan) => (
            <div key={fan.cluster} className="grid grid-cols-[minmax(0,26%)_minmax(0,1fr)]">
              <ClusterNode cluster={fleet.cluster(fan.cluster)} isRoomy={isRoomy}>
                caller
              </ClusterNode>
              <ul aria-label={`Links of ${fan.cluster}`} className={`grid ${gap}`}>
                {fan.links.map((link) => (
                  <li key={link.id} className="flex min-w-0">
                    <LinkRow link={link} fleet={fleet} isRoomy={isRoomy} />
                  </li>
                ))}
              </ul>
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
