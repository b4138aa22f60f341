import type { ReactNode } from "react";
import type { Fact } from "@/lib/views/link-facts";
import { StateIcon } from "../common/state";
import { Sentence } from "../common/sentence";

const TONES = { unknown: "text-quiet", warning: "text-warn font-semibold" };

export function FactList({ facts }: { facts: Fact[] }): ReactNode {
  return (
    <dl className="space-y-1.5 text-[13px]">
      {facts.map(({ label, text, tone, note }, index) => (
        <div key={index} className="grid grid-cols-[5.5rem_minmax(0,1fr)] gap-x-2">
          <dt className="text-quiet">{label}</dt>
          <dd className="wrap-anywhere">
            <span className={tone ? TONES[tone] : "font-medium"}>
              {tone && <StateIcon state={tone} size={14} className="mr-1 inline align-[-2px]" />}
              <Sentence>{tone === "unknown" ? `unknown: ${text}` : text}</Sentence>
            </span>
            {note && (
              <span className="text-quiet block text-xs">
                <Sentence>{note}</Sentence>
              </span>
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}
