import { Radio } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { endLabel, failedCallsText, lengthText, placeText, returnsText } from "@/lib/display/incidents";
import { incidentMarkdown } from "@/lib/formats/markdown-incident";
import type { Incident, Scene } from "@/lib/model/incident";
import { DateTime, TimeAndAge } from "../common/clock";
import { CopyButton } from "../common/command";
import { PageLink } from "../common/page-link";
import { incidentUrl, linkUrl, mirrorUrl } from "../common/urls";
import { useHydrated } from "../data/use-hydrated";
import { queryString } from "../data/view-keys";
import { IncidentBadge, Ongoing } from "../history/incident-table";
import { Sentence } from "../common/sentence";
import { DownloadSnapshot } from "../hand-over/download-snapshot";

function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0">
      <dt className="text-quiet text-xs">{label}</dt>
      <dd className="font-semibold wrap-anywhere">{children}</dd>
    </div>
  );
}

function Actions({ incident, scene }: { incident: Incident; scene: Scene | undefined }): ReactNode {
  const { id, mirrors, links } = incident;
  const url = useHydrated() ? location.origin + incidentUrl(id) : undefined;
  const markdown = useMemo(() => incidentMarkdown(incident, url), [incident, url]);
  const [problem, setProblem] = useState<string>();
  const [mirror, link] = [scene?.mirror ?? mirrors[0], links[0]];
  return (
    <div className="flex flex-wrap gap-1.5">
      <PageLink to={mirror ? mirrorUrl(mirror) : link ? linkUrl(link) : "/"} className="button">
        <Radio aria-hidden size={15} /> See it now
      </PageLink>
      <CopyButton look="plain" label="Copy incident as Markdown" text={markdown} />
      {scene && scene.snapshot !== "removed" && (
        <DownloadSnapshot
          href={`/api/v1${incidentUrl(id)}/snapshot${queryString({ finding: scene.finding })}`}
          onProblem={setProblem}
        >
          Download its snapshot
        </DownloadSnapshot>
      )}
      {problem && (
        <p role="alert" className="text-bad w-full font-medium">
          {problem}
        </p>
      )}
    </div>
  );
}

export function IncidentHeading({ incident, scene }: { incident: Incident; scene: Scene | undefined }): ReactNode {
  const { status, title, summary, startedAt, isStartSeen, endedAt, statusAfter, mirrorCount } = incident;
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <h1
          data-status={status}
          className="mr-auto flex flex-wrap items-center gap-x-3 text-xl font-semibold wrap-anywhere md:text-2xl"
        >
          Incident: {title} <IncidentBadge status={status} large /> {endedAt === null && <Ongoing />}
        </h1>
        <Actions incident={incident} scene={scene} />
      </div>
      <p className="text-base wrap-anywhere">
        <Sentence>{summary}</Sentence> {returnsText(incident)}
      </p>
      <dl className="card grid grid-cols-2 gap-x-10 gap-y-2 px-4 py-2.5 md:flex md:flex-wrap">
        <Fact label={isStartSeen ? "Started" : "Already there at"}>
          <TimeAndAge at={startedAt} />
        </Fact>
        <Fact label={endLabel(incident)}>{endedAt === null ? "not yet" : <DateTime at={endedAt} />}</Fact>
        <Fact label="Length">{lengthText(incident)}</Fact>
        <Fact label="Where">{placeText(incident)}</Fact>
        <Fact label="Mirrors">{mirrorCount}</Fact>
        <Fact label="Failed calls">{failedCallsText(incident)}</Fact>
        {statusAfter && <Fact label="Status afterwards">{statusAfter === "absent" ? "deleted" : statusAfter}</Fact>}
      </dl>
    </div>
  );
}
