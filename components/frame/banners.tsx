// Says, where it cannot be missed, that the page does not show the present, or that history is not being stored.
import { DatabaseZap, FileClock, History, Unplug, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { ViewBase } from "@/lib/views/view";
import { setQuery, useQuery } from "../data/use-query";
import type { Live } from "../data/use-view";
import { TimeAndAge } from "../common/clock";

export function Banner({
  icon: Icon,
  look,
  children,
}: {
  icon: LucideIcon;
  look: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div role="alert" className={`text-on-fill flex items-center gap-2 px-4 py-2 font-medium md:px-6 ${look}`}>
      <Icon aria-hidden size={18} className="shrink-0" />
      <p className="wrap-anywhere">{children}</p>
    </div>
  );
}

export function BackToNow({ className }: { className: string }): ReactNode {
  return (
    <button type="button" className={className} onClick={() => setQuery({ at: undefined })}>
      Back to now
    </button>
  );
}

export function Banners({ view, isDisconnected }: Live<ViewBase>): ReactNode {
  const { at, file } = useQuery();
  return (
    <>
      {isDisconnected && (
        <Banner icon={Unplug} look="bg-ink">
          Cannot reach the mirrorpath server.{view && " This page is stale."} Check that the server and any port-forward
          still run.
        </Banner>
      )}
      {view?.historyFault && !isDisconnected && (
        <Banner icon={DatabaseZap} look="bg-warn">
          History is not being saved. {view.historyFault}
        </Banner>
      )}
      {view?.isPast && (
        <Banner icon={History} look="bg-note">
          This is the past: the clusters as of <TimeAndAge at={at ?? view.takenAt} />.{" "}
          <BackToNow className="ml-1 underline" />
        </Banner>
      )}
      {file && view && (
        <Banner icon={FileClock} look="bg-note">
          This is a saved snapshot, read in your browser and not uploaded.{" "}
          <Link href="/" prefetch={false} className="ml-1 underline">
            Close it
          </Link>
        </Banner>
      )}
    </>
  );
}
