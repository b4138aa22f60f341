import type { Metadata } from "next";
import type { ReactNode } from "react";
import { objectIdOf, type ObjectProps } from "@/app/object-params";
import { WithFirstAnswers, type SearchProps } from "@/app/with-first-answers";
import { linkQuery, viewKey } from "@/components/data/view-keys";
import { LinkPage } from "@/components/link/link-page";

export async function generateMetadata(props: ObjectProps): Promise<Metadata> {
  return { title: `Link ${(await objectIdOf(props)).name} · mirrorpath` };
}

export default async function Page(props: ObjectProps & SearchProps): Promise<ReactNode> {
  const id = await objectIdOf(props);
  return (
    <WithFirstAnswers searchParams={props.searchParams} keysFor={(query) => [viewKey("link", linkQuery(id, query))]}>
      <LinkPage id={id} />
    </WithFirstAnswers>
  );
}
