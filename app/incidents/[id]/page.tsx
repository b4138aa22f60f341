import type { Metadata } from "next";
import type { ReactNode } from "react";
import type { IncidentProps } from "@/app/object-params";
import { WithFirstAnswers, type SearchProps } from "@/app/with-first-answers";
import { viewKey } from "@/components/data/view-keys";
import { IncidentPage } from "@/components/incidents/incident-page";
import { sharedEngine } from "@/server/http/shared-engine";
import { oneIncident } from "@/server/views/incidents";

export const metadata: Metadata = { title: "Incident · mirrorpath" };

export default async function Page({ params, searchParams }: IncidentProps & SearchProps): Promise<ReactNode> {
  const { id } = await params;
  return (
    <WithFirstAnswers searchParams={searchParams} keysFor={() => [viewKey("base")]}>
      <IncidentPage key={id} id={id} first={await oneIncident(sharedEngine(), id)} />
    </WithFirstAnswers>
  );
}
