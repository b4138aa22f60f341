import { randomUUID } from "node:crypto";
import type { ReactNode } from "react";
import { FirstAnswers } from "@/components/data/first-answers";
import type { Query } from "@/lib/views/view";
import { sharedHub } from "@/server/http/shared-engine";

export interface SearchProps {
  searchParams: Promise<Record<string, string | string[]>>;
}

/** Of a repeated parameter the last counts, as it does in the browser. */
export async function queryOf({ searchParams }: SearchProps): Promise<Query> {
  return Object.fromEntries(Object.entries(await searchParams).map(([name, all]) => [name, [all].flat().at(-1)]));
}

/** Sends the views that `keysFor` names along with the page, so that its first HTML holds the verdict. */
export async function WithFirstAnswers({
  searchParams,
  keysFor,
  children,
}: SearchProps & { keysFor: (query: Query) => string[]; children: ReactNode }): Promise<ReactNode> {
  const query = await queryOf({ searchParams });
  // A page of an opened file shows nothing of the server's clusters.
  const answers = query.file ? [] : keysFor(query).flatMap((key) => sharedHub().firstAnswer(key) ?? []);
  return (
    <FirstAnswers renderId={randomUUID()} answers={answers}>
      {children}
    </FirstAnswers>
  );
}
