"use client";

// The views that the server sent along with a page. SWR shows them until the stream takes over.
import { createContext, use, useEffect, useMemo, type ReactNode } from "react";
import type { FirstAnswer } from "@/lib/stream/protocol";
import type { DatedAnswer } from "./view-stream";
import { steadyNow } from "./steady-clock";

const Context = createContext<DatedAnswer[]>([]);

/** Back and Forward replay a page as the server once sent it. By then the ages in it are wrong. */
const shownRenders = new Set<string>();

function dated(renderId: string, answers: FirstAnswer[]): DatedAnswer[] {
  if (shownRenders.has(renderId)) return [];
  // A tab's first page has also aged while its scripts loaded.
  const receivedAt = shownRenders.size === 0 ? performance.timeOrigin : steadyNow();
  return answers.map(({ ageMs, ...answer }) => ({ ...answer, currentAt: receivedAt - ageMs }));
}

export function FirstAnswers({
  renderId,
  answers,
  children,
}: {
  renderId: string;
  answers: FirstAnswer[];
  children: ReactNode;
}): ReactNode {
  const value = useMemo(() => dated(renderId, answers), [renderId, answers]);
  useEffect(() => void shownRenders.add(renderId), [renderId]);
  return <Context value={value}>{children}</Context>;
}

export function useFirstAnswer(key: string | null): DatedAnswer | undefined {
  return use(Context).find((answer) => answer.key === key);
}
