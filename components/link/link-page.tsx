"use client";

import type { ReactNode } from "react";
import type { MirrorId } from "@/lib/model/mirror-id";
import { asCode, plural } from "@/lib/text";
import type { LinkDetails, LinkView } from "@/lib/views/link";
import { GoToFix } from "../common/finding-link";
import { fleetOf, type Fleet } from "../common/fleet";
import { Missing } from "../common/missing";
import { ClusterNotices } from "../common/notices";
import { PageLink } from "../common/page-link";
import { Sentence } from "../common/sentence";
import { StateBadge } from "../common/state";
import { useForgetGoneFindings } from "../data/use-forget-gone";
import { setQuery, useQuery } from "../data/use-query";
import { useView } from "../data/use-view";
import { linkQuery } from "../data/view-keys";
import { CopyStory } from "../finding/copy-story";
import { FindingList } from "../finding/finding-list";
import { Frame } from "../frame/frame";
import { TrackRecordCard } from "../history/track-record";
import { InspectedPath } from "../inspector/inspected-path";
import { LinkTabs } from "./link-tabs";

const FINDINGS_AT_A_TIME = 100;

function Heading({ view, link, fleet }: { view: LinkView; link: LinkDetails; fleet: Fleet }): ReactNode {
  const { summary, findings, lanes } = link;
  const { status, cluster, namespace, name, target } = summary;
  const story = {
    subject: `Link ${asCode(name)} from ${asCode(cluster)} to ${asCode(target)}`,
    sentences: [link.reason],
    ...{ status, lanes, findings: findings.items, findingsLeftOut: findings.total - findings.items.length },
  };
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1 wrap-anywhere">
      <h1 data-status={status} className="flex flex-wrap items-center gap-x-3 text-xl font-semibold md:text-2xl">
        {fleet.cluster(cluster).shortName} → {fleet.targetOf(summary).shortName} <StateBadge state={status} large />
      </h1>
      <p className="text-quiet mr-auto">
        Link {namespace}/{name}
      </p>
      <p data-cause className="w-full text-base md:order-last">
        <Sentence>{link.reason}</Sentence> <GoToFix findings={findings.items} />
      </p>
      <CopyStory view={view} story={story} />
    </div>
  );
}

function MoreFindings({ findings: { items, total } }: Pick<LinkDetails, "findings">): ReactNode {
  if (total <= items.length) return null;
  return (
    <button
      type="button"
      className="button"
      onClick={() => setQuery({ findings: String(items.length + FINDINGS_AT_A_TIME) })}
    >
      Show {plural(Math.min(FINDINGS_AT_A_TIME, total - items.length), "more finding")}
    </button>
  );
}

function Sections({ view, link }: { view: LinkView; link: LinkDetails }): ReactNode {
  const { clusters, isPast } = view;
  const fleet = fleetOf({ clusters, links: [link.summary] });
  return (
    <>
      <Heading view={view} link={link} fleet={fleet} />
      <ClusterNotices clusters={clusters} />
      <InspectedPath lanes={link.lanes} probes={link.probes} view={view} />
      <FindingList findings={link.findings.items} context={{ clusters, said: link.reason, isPast }} />
      <MoreFindings findings={link.findings} />
      <LinkTabs view={view} link={link} fleet={fleet} />
    </>
  );
}

function NoSuchLink({ view: { clusters, isLive }, id }: { view: LinkView; id: MirrorId }): ReactNode {
  return (
    <>
      <Missing what="Link" id={id} clusters={clusters} />
      <p>
        <PageLink to="/" className="text-link underline">
          See all Links
        </PageLink>
      </p>
      {isLive && <TrackRecordCard kind="link" id={id} />}
    </>
  );
}

export function LinkPage({ id }: { id: MirrorId }): ReactNode {
  const live = useView("link", linkQuery(id, useQuery()), { keepPreviousData: true });
  const { view } = live;
  useForgetGoneFindings(
    live,
    view?.link?.findings.items.map(({ finding }) => finding.id),
  );
  return (
    <Frame live={live}>
      {view && (view.link ? <Sections view={view} link={view.link} /> : <NoSuchLink view={view} id={id} />)}
    </Frame>
  );
}
