"use client";

import { useDeferredValue, type ReactNode } from "react";
import { findingsOf, linkOf, markedLanes, worstFirst } from "@/lib/display/lanes";
import type { MirrorId } from "@/lib/model/mirror-id";
import type { MirrorReport } from "@/lib/model/report";
import type { MirrorView } from "@/lib/views/mirror";
import { ClusterNotices, NotChecked } from "../common/gaps";
import { PageLink } from "../common/page-link";
import { useQuery } from "../data/use-query";
import { useView } from "../data/use-view";
import { FindingCard } from "../finding/finding-card";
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

/** The path does not wait for the tables below it to be laid out. */
function AfterFirstPaint({ children }: { children: ReactNode }): ReactNode {
  return useDeferredValue(true, false) && children;
}

function Path({ view, mirror }: { view: MirrorView; mirror: MirrorReport }): ReactNode {
  const { finding: asked } = useQuery();
  const link = linkOf(view, mirror);
  const findings = findingsOf(view, mirror);
  const lanes = markedLanes(link, mirror, findings);
  const probes = [...(mirror.request ? [mirror.request] : []), ...view.links.flatMap((one) => one.probes)];
  return (
    <>
      <MirrorHeading view={view} mirror={mirror} link={link} />
      <InspectedPath lanes={lanes} probes={probes} callers={mirror.callers} view={view} />
      {view.isLive && <Timeline mirror={mirror} />}
      <ClusterNotices clusters={view.clusters} />
      {worstFirst(findings, asked).map(({ number, finding }) => (
        <FindingCard
          key={finding.id}
          finding={finding}
          number={number}
          clusters={view.clusters}
          mirror={mirror}
          reach={view.reach[finding.id]}
          takenAt={view.takenAt}
        />
      ))}
      <RealCalls mirror={mirror} clusters={view.clusters} />
      <AfterFirstPaint>
        {view.isLive && <TrackRecordCard kind="mirror" id={mirror} />}
        <MemberTable members={mirror.members} />
        <ProbeTable probes={probes} takenAt={view.takenAt} isLive={view.isLive} linkId={mirror.linkId} />
        <HopTable lanes={lanes} targetNote={link?.target.note} />
        <NotChecked gaps={view.notEvaluated} />
      </AfterFirstPaint>
    </>
  );
}

function NoSuchMirror({ view, id }: { view: MirrorView; id: MirrorId }): ReactNode {
  const clusters = view.clusters.filter(({ name }) => name === id.cluster);
  const isLoading = clusters.some(({ state }) => state === "loading");
  const wasThere = useTimeline(id)?.runs.some(({ status }) => status !== "absent");
  return (
    <>
      <h1 className="text-2xl font-semibold wrap-anywhere">
        {isLoading ? "Looking for" : "Found no mirror"} {id.namespace}/{id.name} in {id.cluster}
      </h1>
      <ClusterNotices clusters={clusters} />
      {(view.isPast === true || wasThere) && <Timeline mirror={id} />}
      <p>
        {clusters.length === 0 && "No cluster of that name is being read. "}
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
  return (
    <Frame live={live}>
      {view && (mirror ? <Path view={view} mirror={mirror} /> : <NoSuchMirror view={view} id={id} />)}
    </Frame>
  );
}
