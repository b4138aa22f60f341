import { FileClock, FlaskConical, History, Radio, TriangleAlert, Unplug, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { duration, listed, utcTime } from "@/lib/text";
import type { ViewBase } from "@/lib/views/view";
import type { Live } from "../data/use-view";
import { useHydrated } from "../data/use-hydrated";
import { useNow } from "../data/use-now";
import { useQuery } from "../data/use-query";
import { useFreshness } from "./use-freshness";
import { dateTime } from "../common/clock";
import { fleetOf } from "../common/fleet";

const LOOKS = {
  plain: "text-quiet",
  note: "bg-note-soft text-note",
  warn: "bg-warn-soft text-warn font-semibold",
};

function Age({
  icon: Icon,
  look,
  children,
}: {
  icon: LucideIcon;
  look: keyof typeof LOOKS;
  children: ReactNode;
}): ReactNode {
  return (
    <p className={`flex min-w-0 items-center gap-1.5 rounded-md px-2.5 py-1 text-[13px] ${LOOKS[look]}`}>
      <Icon aria-hidden size={15} className="shrink-0" />
      <span className="wrap-anywhere tabular-nums">{children}</span>
    </p>
  );
}

/** Where the data is from, and how old it is. */
export function DataAge(live: Live<ViewBase>): ReactNode {
  const { view } = live;
  const { kind, ageMs = 0, isOld } = useFreshness(live);
  const now = useNow();
  const { file, at } = useQuery();
  const isHydrated = useHydrated();
  if (!view) return null;
  const takenAt = new Date(view.takenAt);
  const age = duration(now - takenAt.getTime());
  if (kind === "demo") {
    return (
      <Age icon={FlaskConical} look="note">
        <strong>Demo.</strong> Recorded clusters, not yours.
      </Age>
    );
  }
  // Without its scripts a page never updates, so it must not say "live".
  if (!isHydrated) {
    return (
      <Age icon={History} look="plain">
        As of {utcTime(takenAt.getTime())}
      </Age>
    );
  }
  if (kind === "past") {
    return (
      <Age icon={History} look="note">
        Past · {duration(now - Date.parse(at ?? view.takenAt))} ago
      </Age>
    );
  }
  if (kind === "saved") {
    return (
      <Age icon={FileClock} look="note">
        From {file ?? "files"}, not live · saved {dateTime(takenAt.getTime())} ({age} ago)
      </Age>
    );
  }
  const updated = `updated ${duration(ageMs)} ago`;
  if (isOld) {
    return (
      <Age icon={Unplug} look="warn">
        Stale · {updated}
      </Age>
    );
  }
  const hasGap = kind === "partly-live";
  const fleet = fleetOf({ clusters: view.clusters, links: [] });
  const troubles = view.clusters.flatMap(({ name }) => {
    const { shortName, trouble } = fleet.cluster(name);
    return trouble ? `${shortName} ${trouble}` : [];
  });
  return (
    <Age icon={hasGap ? TriangleAlert : Radio} look={hasGap ? "warn" : "plain"}>
      {hasGap ? listed(troubles, 2) : "Live"} · {updated}
      {view.clusters.map(
        ({ name, savedAt }) => savedAt && ` · ${name} is from a file saved ${duration(now - Date.parse(savedAt))} ago`,
      )}
    </Age>
  );
}
