import { useMemo } from "react";
import type { SWRConfiguration } from "swr";
import useSWRSubscription from "swr/subscription";
import type { Answer } from "@/lib/stream/protocol";
import type { ViewName, ViewOf } from "@/lib/views";
import type { Query } from "@/lib/views/view";
import { useFirstAnswer } from "./first-answers";
import { useOpenedFile } from "./opened-file";
import { useQuery } from "./use-query";
import { queryString, viewKey } from "./view-keys";
import { subscribe, type DatedAnswer } from "./view-stream";

export interface Live<View> extends Answer<View>, Partial<Pick<DatedAnswer, "currentAt">> {
  isDisconnected: boolean;
  /** With `keepPreviousData`: this is still the answer to the previous query, such as another caller's. */
  isPrevious?: boolean;
}

type Options = Pick<SWRConfiguration, "keepPreviousData">;

/** Keeps a view of the server current. While the server is out of reach the last one stays, and is marked as old. */
export function useLive<View>(key: string | null, { keepPreviousData = false }: Options = {}): Live<View> {
  const first = useFirstAnswer(key);
  const { data, error } = useSWRSubscription<DatedAnswer, Error, string | null>(
    key,
    (subscribed, { next }) => subscribe(subscribed, next, first),
    { fallbackData: first, keepPreviousData },
  );
  const isDisconnected = error !== undefined;
  if (!data || key === null) return { isDisconnected };
  const { view, gone } = data.answer as Answer<View>;
  return { view, gone, currentAt: data.currentAt, isDisconnected, isPrevious: data.key !== key };
}

/** A view from the server or, if the URL names a file, from that file. */
export function useView<Name extends ViewName>(name: Name, query: Query = {}, options?: Options): Live<ViewOf<Name>> {
  const { file } = useQuery();
  const opened = useOpenedFile(file);
  const search = queryString(query);
  const live = useLive<ViewOf<Name>>(file ? null : viewKey(name, query), options);
  const view = useMemo(
    () => opened?.view(name, Object.fromEntries(new URLSearchParams(search))) as ViewOf<Name> | undefined,
    [opened, name, search],
  );
  return file ? { view, isDisconnected: false } : live;
}
