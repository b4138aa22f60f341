"use client";

import { Unplug } from "lucide-react";
import { useTheme } from "next-themes";
import { useEffect, type ReactNode } from "react";
import { duration, listed, utcTime } from "@/lib/text";
import type { OverviewView } from "@/lib/views/overview";
import { PageLink } from "../common/page-link";
import { LOOKS, StateIcon } from "../common/state";
import { useHydrated } from "../data/use-hydrated";
import { useNow } from "../data/use-now";
import { useQuery } from "../data/use-query";
import { useView } from "../data/use-view";
import { useFreshness, type Freshness } from "../frame/use-freshness";
import { fleetOf } from "../common/fleet";
import { WallCauses, WallCounts, WallLinks } from "./wall-panels";

function Banner({ className, children }: { className: string; children: ReactNode }): ReactNode {
  return (
    <p
      role="alert"
      className={`text-on-fill flex min-w-0 flex-1 items-center gap-[0.4em] rounded-lg px-[0.6em] font-bold max-md:basis-full ${className}`}
    >
      <Unplug aria-hidden className="size-[1.1em] shrink-0" />
      <span className="min-w-0 wrap-anywhere md:truncate">{children}</span>
    </p>
  );
}

function Source({ view, kind }: { view: OverviewView; kind: Freshness["kind"] }): ReactNode {
  const now = useNow();
  const isHydrated = useHydrated();
  const fleet = fleetOf(view);
  const lost = view.clusters.map(({ name }) => fleet.cluster(name)).filter(({ trouble }) => trouble);
  return (
    <>
      {lost.length > 0 && (
        <Banner className="bg-warn">
          No current data from{" "}
          {listed(
            lost.map(({ shortName, trouble }) => `${shortName} (${String(trouble)})`),
            3,
          )}
        </Banner>
      )}
      {!isHydrated && kind !== "demo" ? (
        <p className="text-quiet tabular-nums">As of {utcTime(Date.parse(view.takenAt))}</p>
      ) : view.isLive ? (
        <p className="text-quiet tabular-nums">
          {kind === "partly-live" ? "Partly live" : "Live"} · {new Date(now).toLocaleTimeString()}
        </p>
      ) : (
        <p className="bg-note-soft text-note rounded-lg px-[0.6em] font-semibold">
          {kind === "demo"
            ? "Demo, not your clusters"
            : `From files, not live · saved ${duration(now - Date.parse(view.takenAt))} ago`}
        </p>
      )}
    </>
  );
}

function useThemeOfUrl(): void {
  const { theme } = useQuery();
  const { setTheme } = useTheme();
  useEffect(() => {
    if (theme === "dark" || theme === "light") setTheme(theme);
  }, [theme, setTheme]);
}

export function Wall(): ReactNode {
  useThemeOfUrl();
  const live = useView("overview");
  const { view } = live;
  const { file } = useQuery();
  const { kind, ageMs: age, isOld } = useFreshness(live);
  return (
    <div
      className={`flex flex-col gap-[0.6em] p-[0.8em] text-[max(15px,min(1.5vw,2.66vh))] leading-tight md:h-dvh md:overflow-hidden ${isOld ? "outline-bad outline-[0.35em] -outline-offset-[0.35em]" : ""}`}
    >
      <header className="flex min-h-[1.6em] shrink-0 items-center gap-x-[0.8em] gap-y-1 leading-[1.6] max-md:flex-wrap">
        <p className="mr-auto flex items-center gap-[0.4em] font-semibold">
          <img src="/icon.svg" alt="" className="size-[1.2em]" />
          mirrorpath
        </p>
        {isOld ? (
          <Banner className="bg-bad">
            NOT LIVE. {live.isDisconnected ? "Cannot reach the mirrorpath server" : "Waiting for an update"}
            {age !== undefined && `: this is ${duration(age)} old`}.
          </Banner>
        ) : (
          view && <Source view={view} kind={kind} />
        )}
      </header>
      <main className={`flex min-h-0 flex-1 flex-col gap-[0.6em] ${isOld ? "opacity-50 grayscale" : ""}`}>
        {view ? (
          <>
            <h1
              aria-live="polite"
              data-status={view.headline.status}
              className={`flex shrink-0 items-center gap-[0.5em] rounded-xl px-[0.6em] py-[0.3em] text-[1.3em] leading-[1.15] font-bold tracking-tight md:h-[4.1em] md:text-[1.65em] ${LOOKS[view.headline.status].fill}`}
            >
              <StateIcon state={view.headline.status} className="size-[1.8em]" />
              <span className="text-balance wrap-anywhere md:line-clamp-3">{view.headline.text}</span>
            </h1>
            <WallCounts counts={view.counts} />
            <div className="grid min-h-0 flex-1 grid-cols-1 gap-[0.6em] md:grid-cols-2">
              <WallCauses causes={view.causes} />
              <WallLinks links={view.links} fleet={fleetOf(view)} />
            </div>
          </>
        ) : (
          <h1 className="text-quiet m-auto text-[2em]">
            {file ? (
              <PageLink to="/" className="text-link underline wrap-anywhere">
                Open {file} again
              </PageLink>
            ) : isOld ? (
              "No data"
            ) : (
              "Loading…"
            )}
          </h1>
        )}
      </main>
    </div>
  );
}
