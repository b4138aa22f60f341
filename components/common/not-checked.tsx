// What could not be read, and what that leaves unchecked.
import { CircleOff, EyeOff, KeyRound, Link2Off, LoaderCircle, Lock, Unplug, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { groupBy, unique } from "@/lib/collections";
import { commandForContext } from "@/lib/fixes/shell";
import { gapLinesOf } from "@/lib/verdict/gap-lines";
import type { ClusterReport, NotEvaluated, Notice } from "@/lib/model/report";
import { listed, plural } from "@/lib/text";
import { ClockTime } from "./clock";
import { Command } from "./command";
import { ContextQuestion } from "./context-question";
import { useContexts } from "./use-contexts";

const ICONS: Partial<Record<ClusterReport["state"], LucideIcon>> = {
  stale: Unplug,
  unreachable: Unplug,
  unauthorized: KeyRound,
  forbidden: Lock,
  "no-linkerd": CircleOff,
};

/** In a pod, the viewer's names for contexts are not known. */
function NoticeCommand({ notice, clusters }: { notice: Notice; clusters: readonly ClusterReport[] }): ReactNode {
  const contexts = useContexts();
  const unnamed = clusters.filter(({ source, context }) => source === "live" && context === null);
  const open = notice.commandParts.filter(
    ({ cluster, aroundContext }) => aroundContext.length > 1 && unnamed.some(({ name }) => name === cluster),
  );
  const texts = notice.commandParts.map((part) =>
    open.includes(part)
      ? commandForContext(part.aroundContext, contexts.get(part.cluster) ?? part.cluster)
      : part.command,
  );
  return (
    <>
      {unique(open.map(({ cluster }) => cluster)).map((name) => (
        <ContextQuestion key={name} cluster={name} answer={contexts.get(name)} />
      ))}
      <Command text={texts.join("")} />
    </>
  );
}

function ClusterNotice({
  cluster,
  clusters,
}: {
  cluster: ClusterReport;
  clusters: readonly ClusterReport[];
}): ReactNode {
  const { name, source, state, notice, reads, staleSince } = cluster;
  if (state === "loading") {
    const states = Object.values(reads);
    const done = states.filter((read) => read !== "loading").length;
    return (
      <p role="status" className="card flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5 wrap-anywhere">
        <LoaderCircle aria-hidden size={16} className="text-quiet motion-safe:animate-spin" />
        <span className="font-medium">Reading {name}</span>
        <progress
          aria-label={`Reading ${name}`}
          value={done}
          max={states.length}
          className="[&::-webkit-progress-bar]:bg-band [&::-webkit-progress-value]:bg-link bg-band h-1.5 w-40 overflow-hidden rounded-full"
        />
        <span className="text-quiet">
          {done} of {states.length} kinds so far
        </span>
      </p>
    );
  }
  if (!notice) return null;
  const command = notice.command && <NoticeCommand notice={notice} clusters={clusters} />;
  // A view that is partial by choice stays so for good, and must not outshout the faults.
  if (state === "ready" && source === "live") {
    return (
      <details className="card space-y-1.5 px-4 py-2.5 wrap-anywhere">
        <summary className="min-h-6">
          <EyeOff aria-hidden size={16} className="text-quiet mr-1.5 inline align-text-bottom" />
          <span className="font-medium">{notice.title}.</span> {notice.cause}
        </summary>
        <p className="font-medium">{notice.nextStep}</p>
        {command}
      </details>
    );
  }
  const Icon = ICONS[state] ?? Link2Off;
  return (
    <section aria-label={notice.title} className="bg-warn-soft border-warn flex gap-3 rounded-lg border-l-4 p-4">
      <Icon aria-hidden size={20} className="text-warn mt-0.5 shrink-0" />
      <div className="min-w-0 flex-1 space-y-1.5 wrap-anywhere">
        <h2 className="text-base font-semibold">
          {notice.title}
          {staleSince && (
            <>
              {" "}
              at <ClockTime time={Date.parse(staleSince)} />
            </>
          )}
        </h2>
        <p>{notice.cause}</p>
        <p className="font-medium">{notice.nextStep}</p>
        {command}
      </div>
    </section>
  );
}

export function ClusterNotices({ clusters }: { clusters: readonly ClusterReport[] }): ReactNode {
  return clusters.map((cluster) => <ClusterNotice key={cluster.name} cluster={cluster} clusters={clusters} />);
}

export function NotChecked({ gaps }: { gaps: readonly NotEvaluated[] }): ReactNode {
  if (gaps.length === 0) return null;
  const alike = groupBy(gapLinesOf(gaps), ({ reason, permission }) => JSON.stringify([reason, permission]));
  return (
    <section aria-label="Not checked" className="card space-y-1 p-4">
      <h2 className="text-base font-semibold">Not checked</h2>
      {[...alike].map(([key, lines]) => {
        const [{ reason, permission }] = lines;
        const codes = unique(lines.flatMap((line) => line.codes));
        return (
          <details key={key} className="wrap-anywhere">
            <summary className="min-h-6">
              <span className="font-medium">
                {plural(codes.length, "rule")} for {listed(lines.map(({ cluster }) => cluster))}:
              </span>{" "}
              {reason}
              {permission && `. Ask for ${permission}.`}
            </summary>
            <p className="text-quiet pl-4 font-mono text-xs">{codes.join(", ")}</p>
          </details>
        );
      })}
    </section>
  );
}
