import { useCallback, useMemo, useState, useSyncExternalStore } from "react";
import type { ViewName, ViewOf } from "@/lib/views";
import type { Query } from "@/lib/views/view";
import { liveView, NOTHING_YET, subscribe, type Live } from "./live-views";
import { useOpenedFile } from "./opened-file";
import { queryString, useQuery } from "./use-query";

export interface Keeping {
  /** Shows the last answer until the one for a new key is there, so that a page does not blink. */
  keepPreviousData?: boolean;
}

/** Keeps a view of the server current. While the server is out of reach the last one stays, and is marked as old. */
export function useLive<View>(key: string | null, { keepPreviousData = false }: Keeping = {}): Live<View> {
  const live = useSyncExternalStore(
    useCallback((listener: () => void) => (key === null ? () => undefined : subscribe(key, listener)), [key]),
    () => (key === null ? NOTHING_YET : liveView(key)),
    () => NOTHING_YET,
  ) as Live<View>;
  const [last, setLast] = useState(live);
  const isAnswered = live.view !== undefined || live.gone !== undefined;
  if (keepPreviousData && isAnswered && last !== live) setLast(live);
  return keepPreviousData && !isAnswered ? { ...last, isDisconnected: live.isDisconnected } : live;
}

/** A view from the server or, if the URL names a file, from that file. */
export function useView<Name extends ViewName>(name: Name, query: Query = {}, keeping?: Keeping): Live<ViewOf<Name>> {
  const { file } = useQuery();
  const opened = useOpenedFile(file);
  const search = queryString(query);
  const live = useLive<ViewOf<Name>>(file ? null : name + search, keeping);
  const view = useMemo(
    () => opened?.view(name, Object.fromEntries(new URLSearchParams(search))) as ViewOf<Name> | undefined,
    [opened, name, search],
  );
  return file ? { view, isDisconnected: false } : live;
}
