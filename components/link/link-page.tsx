"use client";

import type { ReactNode } from "react";
import { worstFirst } from "@/lib/display/lanes";
import type { MirrorId } from "@/lib/model/mirror-id";
import { STATUSES } from "@/lib/model/vocabulary";
import type { LinkDetails, LinkView } from "@/lib/views/link";
import { totalOf } from "@/lib/views/tally";
import { choiceOf } from "../common/filter-fields";
import { fleetOf } from "../common/fleet";
import { ClusterNotices, NotChecked } from "../common/gaps";
import { PageLink } from "../common/page-link";
import { StateBadge } from "../common/state";
import { useQuery } from "../data/use-query";
import { useView } from "../data/use-view";
import { FindingCard } from "../finding/finding-card";
import { Frame } from "../frame/frame";
import { TrackRecordCard } from "../history/track-record";
import { InspectedPath } from "../inspector/inspected-path";
import { MirrorList, useMirrorWindow } from "../mirror-list/mirror-list";
import { StatusCountBar } from "../mirror-list/status-counts";
import { UnmirroredList } from "../mirror-list/unmirrored-list";
import { HopTable } from "../tables/hop-table";
import { ProbeTable } from "../tables/probe-table";
import { LinkParts } from "./link-parts";

const CHOICES = [choiceOf("status", "Status", STATUSES)];

function Sections({ view, link }: { view: LinkView; link: LinkDetails }): ReactNode {
  const { finding: asked } = useQuery();
  const { clusters } = view;
  const { summary, findings } = link;
  const fleet = fleetOf({ clusters, links: [summary] });
  const mirrors = useMirrorWindow(summary.id);
  const { status } = summary;
  const count = totalOf(summary.mirrors);
  // Errors, or else the worst finding, stand right under the path. The rest would bury the Link's parts.
  const cards = (areLeading: boolean): ReactNode =>
    worstFirst(findings.items, asked)
      .filter(({ finding }, index) => (index === 0 || finding.severity === "error") === areLeading)
      .map(({ number, finding }) => (
        <FindingCard key={finding.id} finding={finding} number={number} clusters={clusters} takenAt={view.takenAt} />
      ));
  return (
    <>
      <div className="space-y-1 wrap-anywhere">
        <h1 data-status={status} className="flex flex-wrap items-center gap-x-3 text-2xl font-semibold">
          {fleet.cluster(summary.cluster).shortName} → {fleet.targetOf(summary).shortName}{" "}
          <StateBadge state={status} large />
        </h1>
        <p className="text-quiet">
          Link {summary.namespace}/{summary.name} in {summary.cluster}, to {summary.target}. {link.targetNote}
        </p>
      </div>
      <StatusCountBar counts={summary.mirrors} />
      <ClusterNotices clusters={clusters} />
      <InspectedPath lanes={link.lanes} probes={link.probes} view={view} />
      {cards(true)}
      {view.isLive && <TrackRecordCard key={summary.id} kind="link" id={summary} />}
      <LinkParts link={link} />
      {cards(false)}
      {findings.total > findings.items.length && (
        <p className="text-quiet">And {findings.total - findings.items.length} more findings, none of them worse.</p>
      )}
      {count > 0 ? (
        <MirrorList mirrors={mirrors} count={count} choices={CHOICES} fleet={fleet} />
      ) : (
        <p className="card p-4">No mirror of this Link was found.</p>
      )}
      <UnmirroredList unmirrored={link.unmirrored} />
      <ProbeTable probes={link.probes} takenAt={view.takenAt} isLive={view.isLive} linkId={summary.id} />
      <HopTable lanes={link.lanes} targetNote={link.targetNote} />
      <NotChecked gaps={view.notEvaluated} />
    </>
  );
}

function NoSuchLink({ view: { clusters, isLive }, id }: { view: LinkView; id: MirrorId }): ReactNode {
  return (
    <>
      <h1 className="text-2xl font-semibold wrap-anywhere">
        {clusters[0]?.state === "loading" ? "Looking for the" : "Found no"} Link {id.namespace}/{id.name} in{" "}
        {id.cluster}
      </h1>
      <ClusterNotices clusters={clusters} />
      <PageLink to="/" className="text-link underline">
        See all Links
      </PageLink>
      {isLive && <TrackRecordCard kind="link" id={id} />}
    </>
  );
}

export function LinkPage({ id }: { id: MirrorId }): ReactNode {
  const live = useView("link", id);
  const { view } = live;
  return (
    <Frame live={live}>
      {view && (view.link ? <Sections view={view} link={view.link} /> : <NoSuchLink view={view} id={id} />)}
    </Frame>
  );
}
