import type { Metadata } from "next";
import type { ReactNode } from "react";
import { WithFirstAnswers, type SearchProps } from "@/app/with-first-answers";
import { viewKey } from "@/components/data/view-keys";
import { Wall } from "@/components/wall/wall";

export const metadata: Metadata = { title: "Wall screen · mirrorpath" };

export default function WallPage({ searchParams }: SearchProps): ReactNode {
  return (
    <WithFirstAnswers searchParams={searchParams} keysFor={() => [viewKey("overview")]}>
      <Wall />
    </WithFirstAnswers>
  );
}
