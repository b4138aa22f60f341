import type { ReactNode } from "react";
import { WithFirstAnswers, type SearchProps } from "@/app/with-first-answers";
import { mirrorFiltersOf, viewKey } from "@/components/data/view-keys";
import { Overview } from "@/components/overview/overview";

export default function OverviewPage({ searchParams }: SearchProps): ReactNode {
  return (
    <WithFirstAnswers
      searchParams={searchParams}
      keysFor={(query) => [
        viewKey("overview", { at: query.at }),
        viewKey("mirrors", { ...mirrorFiltersOf(query), at: query.at }),
      ]}
    >
      <Overview />
    </WithFirstAnswers>
  );
}
