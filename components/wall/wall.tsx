"use client";

import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { duration, listed, utcTime } from "@/lib/text";
import type { OverviewView } from "@/lib/views/overview";
import { PageLink } from "../common/page-link";
import { clockTime } from "../common/clock";
import { useHydrated } from "../data/use-hydrated";
import { useNow } from "../data/use-now";
import { useQuery } from "../data/use-query";
import { useView } from "../data/use-view";
import { useFreshness, type Freshness } from "../frame/use-freshness";
import { fleetOf } from "../common/fleet";
import { WallLinks } from "./wall-links";
import { WallCauses, WallCounts, WallHeadline } from "./wall-panels";

function Banner({ className, children }: { className: string; children: ReactNode }): ReactNode {
  return (
    <p
      role="alert"
      className={`text-on-fill flex min-w-0 flex-1 items-center gap-[0.4em] rounded-lg px-[0.6em] font-bold max-md:basis-full portrait:order-last portrait:basis-full ${className}`}
    >
      <Unplug aria-hidden className="size-[1.1em] shrink-0" />
      <span className="min-w-0 wrap-anywhere">{children}</span>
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
          {listed(
            lost.map(({ shortName, trouble }) => `${shortName} ${String(trouble)}`),
            3,
          )}
        </Banner>
      )}
      {!isHydrated && kind !== "demo" ? (
        <p className="text-quiet tabular-nums">As of {utcTime(Date.parse(view.takenAt))}</p>
      ) : view.isLive ? (
        <p className="text-quiet tabular-nums">
          {kind === "partly-live" ? "Partly live" : "Live"} · {clockTime(now)}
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

export function Wall(): ReactNode {
  const live = useView("overview");
  const { view } = live;
  const { file } = useQuery();
  const { kind, ageMs: age, isOld } = useFreshness(live);
  return (
    <div
      className={`flex flex-col gap-[0.6em] p-[0.8em] text-[max(15px,min(1.5vmax,2.66vmin))] leading-tight md:h-dvh md:overflow-hidden ${isOld ? "outline-bad outline-[0.35em] -outline-offset-[0.35em]" : ""}`}
    >
      <header className="flex min-h-[1.6em] shrink-0 items-center gap-x-[0.8em] gap-y-1 leading-[1.6] max-md:flex-wrap portrait:flex-wrap">
        <p className="mr-auto flex items-center gap-[0.4em] font-semibold">
          <img src="/icon.svg" alt="" className="size-[1.2em]" />
          mirrorpath
        </p>
        {isOld ? (
          <Banner className="bg-bad">
            STALE. {live.isDisconnected ? "Cannot reach the mirrorpath server" : "Waiting for an update"}.
            {age !== undefined && ` Updated ${duration(age)} ago.`}
          </Banner>
        ) : (
          view && <Source view={view} kind={kind} />
        )}
      </header>
      <main className={`flex min-h-0 flex-1 flex-col gap-[0.6em] ${isOld ? "opacity-50 grayscale" : ""}`}>
        {view ? (
          <>
            <WallHeadline headline={view.headline} />
            <WallCounts view={view} />
            <div className="flex min-h-0 flex-1 gap-[0.6em] max-md:flex-col portrait:flex-col">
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
