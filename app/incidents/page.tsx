import type { Metadata } from "next";
import type { ReactNode } from "react";
import { queryOf, WithFirstAnswers, type SearchProps } from "@/app/with-first-answers";
import { INCIDENTS_PER_PAGE, incidentFiltersOf, viewKey } from "@/components/data/view-keys";
import { IncidentListPage } from "@/components/incidents/incident-list-page";
import { sharedEngine } from "@/server/http/shared-engine";
import { incidentList } from "@/server/views/incidents";

export const metadata: Metadata = { title: "Incidents · mirrorpath" };

export default async function Page({ searchParams }: SearchProps): Promise<ReactNode> {
  const filters = incidentFiltersOf(await queryOf({ searchParams }));
  const first = await incidentList(sharedEngine(), { ...filters, limit: String(INCIDENTS_PER_PAGE) });
  return (
    <WithFirstAnswers searchParams={searchParams} keysFor={() => [viewKey("base")]}>
      <IncidentListPage first={first} />
    </WithFirstAnswers>
  );
}
