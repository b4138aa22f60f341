"use client";

import { useDeferredValue, type ReactNode } from "react";
import { findingsOf, linkOf, markedLanes, probesOf } from "@/lib/display/lanes";
import { remarksOn } from "@/lib/display/remarks";
import type { MirrorId } from "@/lib/model/mirror-id";
import type { MirrorReport } from "@/lib/model/report";
import type { MirrorView } from "@/lib/views/mirror";
import { Missing } from "../common/missing";
import { NotChecked } from "../common/not-checked";
import { ClusterNotices } from "../common/notices";
import { PageLink } from "../common/page-link";
import { useForgetGoneFindings } from "../data/use-forget-gone";
import { useQuery } from "../data/use-query";
import { useView } from "../data/use-view";
import { FindingList } from "../finding/finding-list";
import { Frame } from "../frame/frame";
import { mirrorQuery } from "../data/view-keys";
import { TrackRecordCard } from "../history/track-record";
import { InspectedPath } from "../inspector/inspected-path";
import { HopTable } from "../tables/hop-table";
import { ProbeTable } from "../tables/probe-table";
import { Timeline } from "../timeline/timeline";
import { useTimeline } from "../timeline/use-timeline";
import { RealCalls } from "../traffic/real-calls";
import { MemberTable } from "./member-table";
import { MirrorHeading } from "./mirror-heading";
import { useCallers } from "./pickers";
import { Remarks } from "./remarks";

/** The path does not wait for the tables below it to be laid out. */
function AfterFirstPaint({ children }: { children: ReactNode }): ReactNode {
  return useDeferredValue(true, false) && children;
}

/** In a low window the timeline gives way to the fix, until a past moment is picked on it. */
const AFTER_FINDINGS_IF_LOW = "max-md:order-last [@media(height<880px)]:order-last";

function Path({ view, mirror }: { view: MirrorView; mirror: MirrorReport }): ReactNode {
  const { clusters, isLive, isPast } = view;
  const link = linkOf(view, mirror);
  const findings = findingsOf(view, mirror);
  const lanes = markedLanes(link, mirror, findings);
  const probes = probesOf(view.links, mirror);
  return (
    <>
      <MirrorHeading {...{ view, mirror, link, lanes, findings }} />
      <ClusterNotices clusters={clusters} isAdviceOpen={findings.length === 0} />
      <InspectedPath lanes={lanes} probes={probes} callers={mirror.callers} view={view} />
      <div className="flex flex-col gap-3 empty:hidden">
        {isLive && <Timeline mirror={mirror} className={isPast ? "" : AFTER_FINDINGS_IF_LOW} />}
        <FindingList
          findings={findings}
          reach={view.reach}
          context={{ clusters, mirror, said: mirror.reason, isPast }}
        />
      </div>
      <Remarks remarks={remarksOn(link, mirror)} />
      <MemberTable members={mirror.members} />
      <RealCalls mirror={mirror} clusters={clusters} />
      <AfterFirstPaint>
        {isLive && <TrackRecordCard kind="mirror" id={mirror} />}
        <ProbeTable probes={probes} view={view} linkId={mirror.linkId} />
        <HopTable lanes={lanes} targetNote={link?.target.note} />
        <NotChecked view={view} />
      </AfterFirstPaint>
    </>
  );
}

function NoSuchMirror({ view, id }: { view: MirrorView; id: MirrorId }): ReactNode {
  const wasThere = useTimeline(id)?.runs.some(({ status }) => status !== "absent");
  return (
    <>
      <Missing what="mirror" id={id} clusters={view.clusters} />
      {(view.isPast === true || wasThere) && <Timeline mirror={id} />}
      <p>
        <PageLink to="/" className="text-link underline">
          See all mirrors
        </PageLink>
      </p>
      {view.isLive && <TrackRecordCard kind="mirror" id={id} />}
    </>
  );
}

export function MirrorPage({ id }: { id: MirrorId }): ReactNode {
  const kept = useView("mirror", mirrorQuery(id, useQuery()), { keepPreviousData: true });
  // Without the server, the verdict for the previous caller or port would stay under the new one's name.
  const live = kept.isPrevious && kept.isDisconnected ? { isDisconnected: true } : kept;
  // Subscribe now, so that these share the first request with the mirror.
  useTimeline(id);
  useCallers(id.cluster);
  const { view } = live;
  const mirror = view?.mirrors[0];
  useForgetGoneFindings(live, mirror?.findings);
  return (
    <Frame live={live}>
      {view && (mirror ? <Path view={view} mirror={mirror} /> : <NoSuchMirror view={view} id={id} />)}
    </Frame>
  );
}
