import { Command } from "cmdk";
import { SearchIcon } from "lucide-react";
import { useRouter } from "next/navigation";
import { useEffect, useRef, useState, type ReactNode } from "react";
import type { SearchResult } from "@/lib/views/search";
import { usePageUrl } from "../common/page-link";
import { StateBadge } from "../common/state";
import { useView } from "../data/use-view";
import { destinationUrl } from "../common/urls";
import { MIRRORS_ID } from "../mirror-list/show-mirrors";
import { useQuery } from "../data/use-query";

function useResultUrl(): (result: SearchResult) => string {
  const pageUrl = usePageUrl();
  return ({ to }) => {
    if ("name" in to) return pageUrl(destinationUrl(to), to.query);
    return to.page === "wall" ? pageUrl("/wall") : pageUrl("/", to.query) + (to.query?.cluster ? `#${MIRRORS_ID}` : "");
  };
}

/** Exists only while it is open, so that a closed search fetches nothing. */
export function SearchDialog({ onClose }: { onClose: () => void }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const router = useRouter();
  const urlOf = useResultUrl();
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState("");
  const { view, isDisconnected } = useView("search", { q: typed, at: useQuery().at }, { keepPreviousData: true });
  const groups = view?.groups;
  const isAnswered = view?.q === typed;
  const results = new Map(
    groups?.flatMap(({ name, items }) => items.map((result) => [`${name}/${result.id}`.trim(), result])),
  );
  const selected = results.has(chosen) ? chosen : ([...results.keys()][0] ?? "");

  const go = (result: SearchResult | undefined): void => {
    if (!result) return;
    dialog.current?.close();
    router.push(urlOf(result));
  };
  // A quick typist's Enter comes before the answer, and must not follow a result of the words before.
  const isEnterWaiting = useRef(false);
  useEffect(() => {
    if (!isAnswered || !isEnterWaiting.current) return;
    isEnterWaiting.current = false;
    go(view.groups[0]?.items[0]);
  });
  useEffect(() => {
    dialog.current?.showModal();
    // The browser would focus cmdk's wrapper, where the first keystrokes are lost.
    dialog.current?.querySelector("input")?.focus();
  }, []);

  return (
    <dialog
      ref={dialog}
      aria-label="Search"
      onClose={onClose}
      onClick={({ target, currentTarget }) => target === currentTarget && currentTarget.close()}
      className="card text-ink backdrop:bg-code/60 mx-auto mt-[10dvh] w-2xl max-w-[calc(100vw-1.5rem)] shadow-2xl"
    >
      <Command
        label="Search everything"
        shouldFilter={false}
        vimBindings={false}
        loop
        value={selected}
        onValueChange={(value) => isAnswered && setChosen(value)}
      >
        <div className="border-line flex items-center gap-2 border-b px-4">
          <SearchIcon aria-hidden size={18} className="text-quiet shrink-0" />
          <Command.Input
            value={typed}
            placeholder="Name, URL, address, cause or page"
            onValueChange={(text) => {
              isEnterWaiting.current = false;
              setChosen("");
              setTyped(text);
            }}
            onKeyDown={(event) => {
              if (event.key !== "Enter" || isAnswered) return;
              event.preventDefault();
              isEnterWaiting.current = true;
            }}
            className="placeholder:text-quiet h-12 min-w-0 flex-1 text-base outline-none"
          />
        </div>
        <Command.List
          label="Results"
          aria-busy={!isAnswered}
          className="max-h-[60dvh] scroll-py-8 overflow-y-auto px-2"
        >
          {groups?.map(({ name, items, total }) => (
            <Command.Group
              key={name}
              value={name}
              className="pb-2"
              heading={
                <span className="text-quiet block px-2 pt-2 pb-1 text-xs font-medium">
                  {name}
                  {total > items.length && ` · ${items.length} of ${total}`}
                </span>
              }
            >
              {items.map((result) => (
                <Command.Item
                  key={result.id}
                  value={`${name}/${result.id}`}
                  onSelect={() => go(result)}
                  className="data-[selected=true]:bg-band data-[selected=true]:ring-link flex cursor-pointer items-center justify-between gap-3 rounded-md px-2 py-1.5 ring-inset data-[selected=true]:ring-1"
                >
                  <span className="min-w-0 wrap-anywhere">
                    <span className="mr-1 font-medium">{result.title}</span>{" "}
                    <span className="text-quiet inline-block text-xs">{result.detail}</span>
                  </span>
                  {result.state && <StateBadge state={result.state} />}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
        <p
          role="status"
          className={`border-line border-t px-4 py-2 text-xs ${isDisconnected ? "text-bad font-semibold" : "text-quiet"}`}
        >
          {isDisconnected
            ? "Cannot reach the mirrorpath server, so these results are stale."
            : groups?.length === 0
              ? "Nothing matches."
              : "↑ ↓ to choose · Enter to go · Esc to close"}
        </p>
      </Command>
    </dialog>
  );
}
