"use client";

import { RefreshCw } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { PROBE_NOW_HEADER, PROBE_NOW_ROUTE, type ProbedNow } from "@/lib/evidence/on-demand";
import { listed } from "@/lib/text";
import { queryString } from "../data/view-keys";

/** A round that is under way is waited for, and each may run into its time-outs. */
const PATIENCE_MS = 90_000;

interface Outcome {
  text: string;
  waitSeconds: number;
}

async function askForProbes(linkId: string): Promise<Outcome> {
  try {
    const response = await fetch(PROBE_NOW_ROUTE + queryString({ link: linkId }), {
      method: "POST",
      headers: { [PROBE_NOW_HEADER]: "1" },
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (!response.ok) return { text: await response.text(), waitSeconds: Number(response.headers.get("Retry-After")) };
    const { waitSeconds, ...counts } = (await response.json()) as ProbedNow;
    const parts = Object.entries(counts).flatMap(([word, count]) => (count > 0 ? [`${count} ${word}`] : []));
    return { text: `Probed: ${listed(parts) || "no result"}.`, waitSeconds };
  } catch {
    return { text: "The mirrorpath server did not answer.", waitSeconds: 0 };
  }
}

export function ProbeNow({ linkId }: { linkId: string }): ReactNode {
  const [isProbing, setProbing] = useState(false);
  const [{ text, waitSeconds }, setOutcome] = useState<Outcome>({ text: "", waitSeconds: 0 });
  useEffect(() => {
    if (waitSeconds <= 0) return undefined;
    const timer = setTimeout(() => setOutcome({ text, waitSeconds: waitSeconds - 1 }), 1000);
    return () => clearTimeout(timer);
  }, [text, waitSeconds]);

  const isWaiting = isProbing || waitSeconds > 0;
  const probe = async (): Promise<void> => {
    if (isWaiting) return;
    setProbing(true);
    setOutcome(await askForProbes(linkId));
    setProbing(false);
  };
  return (
    <div className="flex min-w-0 flex-col-reverse items-end gap-x-3 gap-y-1 sm:flex-row sm:items-center">
      <p role="status" aria-live="polite" className="text-quiet text-right text-[13px]">
        {isProbing ? "Probing…" : text}
      </p>
      {/* A button that is really disabled would lose the keyboard's focus. */}
      <button type="button" className="button tabular-nums" aria-disabled={isWaiting} onClick={() => void probe()}>
        <RefreshCw aria-hidden size={14} className={isProbing ? "motion-safe:animate-spin" : ""} />
        {waitSeconds > 0 ? `Probe again in ${waitSeconds} s` : "Probe now"}
      </button>
    </div>
  );
}
