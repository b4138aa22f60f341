import type { ReactNode } from "react";
import { failedCallsText, INCIDENT_STATUS_WORDS, lengthText, placeText } from "@/lib/display/incidents";
import type { IncidentStatus, IncidentSummary } from "@/lib/model/incident";
import { listed, plural } from "@/lib/text";
import { Age, DateTime } from "../common/clock";
import { PageLink } from "../common/page-link";
import { StateBadge, type State } from "../common/state";
import { incidentUrl } from "../common/urls";
import { Sentence } from "../common/sentence";

export const INCIDENT_STATES: Record<IncidentStatus, State> = {
  failing: "failing",
  degraded: "degraded",
  "at-risk": "warning",
};

export function IncidentBadge({ status, large }: { status: IncidentStatus; large?: boolean }): ReactNode {
  return <StateBadge state={INCIDENT_STATES[status]} word={INCIDENT_STATUS_WORDS[status]} large={large} />;
}

export function Ongoing(): ReactNode {
  return <span className="bg-ink text-on-fill rounded-full px-2 py-0.5 text-xs font-semibold">ongoing</span>;
}

function Row({ incident }: { incident: IncidentSummary }): ReactNode {
  const { id, status, title, summary, codes, startedAt, endedAt, mirrorCount, failedCalls } = incident;
  return (
    <tr data-incident={id} className="align-baseline">
      <td className="whitespace-nowrap">
        <IncidentBadge status={status} />
      </td>
      <td className="w-full wrap-anywhere">
        <PageLink to={incidentUrl(id)} className="text-link font-semibold underline">
          {title}
        </PageLink>
        <p className="text-[13px]">
          <Sentence>{summary}</Sentence>
        </p>
        {codes.length > 1 && <p className="text-quiet font-mono text-xs">{listed(codes, 3)}</p>}
      </td>
      <td className="md:min-w-40 md:wrap-anywhere">
        {placeText(incident)}
        <p className="text-quiet text-[13px]">{plural(mirrorCount, "mirror")}</p>
      </td>
      <td className="whitespace-nowrap">
        <DateTime at={startedAt} />
        <p className="text-quiet text-[13px] max-md:hidden">
          <Age at={startedAt} />
        </p>
      </td>
      <td className="whitespace-nowrap">
        {lengthText(incident)} {endedAt === null && <Ongoing />}
      </td>
      <td className={`whitespace-nowrap ${failedCalls ? "" : "text-quiet max-md:hidden"}`}>
        {failedCallsText(incident)}
        <span className="md:hidden"> failed calls</span>
      </td>
    </tr>
  );
}

export function IncidentTable({ incidents }: { incidents: readonly IncidentSummary[] }): ReactNode {
  return (
    <table className="listing stacking">
      <thead>
        <tr>
          {["At worst", "Incident", "Where", "Started", "Length", "Failed calls"].map((heading) => (
            <th key={heading} className="whitespace-nowrap">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {incidents.map((incident) => (
          <Row key={incident.id} incident={incident} />
        ))}
      </tbody>
    </table>
  );
}
