import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { unique } from "@/lib/collections";
import { changesNothing } from "@/lib/display/commands";
import type { ClusterReport, Fix, Step } from "@/lib/model/report";
import { Command, CopyButton } from "../common/command";
import { ContextQuestion } from "../common/context-question";
import { lacksContext, useCommands } from "./use-commands";
import { useContexts } from "../common/use-contexts";
import { Sentence } from "../common/sentence";

function Steps({ steps, commandOf }: { steps: readonly Step[]; commandOf: (step: Step) => string }): ReactNode {
  return (
    <ol className="space-y-2">
      {steps.map((step, index) => (
        <li key={index} className="space-y-1">
          <p className="wrap-anywhere">
            {steps.length > 1 && `${index + 1}. `}
            <Sentence>{step.text}</Sentence>
          </p>
          <Command text={commandOf(step)} />
        </li>
      ))}
    </ol>
  );
}

function Remark({ label, children }: { label: string; children: string }): ReactNode {
  return (
    <p className="text-quiet text-[13px] wrap-anywhere">
      <span className="text-ink font-semibold">{label}:</span> <Sentence>{children}</Sentence>
    </p>
  );
}

export function FixSteps({
  fix,
  clusters,
  isPast,
  isPreviewed = false,
  onPreview,
}: {
  fix: Fix;
  clusters: readonly ClusterReport[];
  isPast: boolean;
  isPreviewed?: boolean;
  onPreview?: (button: HTMLElement) => void;
}): ReactNode {
  const contexts = useContexts();
  const commandOf = useCommands(clusters);
  const unnamed = unique(fix.steps.map(({ cluster }) => cluster)).filter((name) => lacksContext(clusters, name));
  const [label, copy] = changesNothing(fix) ? ["Next", "commands"] : ["Fix", "fix"];
  return (
    <div className="space-y-1.5">
      <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-2">
        <h3 className="grow basis-56 text-base font-semibold wrap-anywhere">
          {label}: <Sentence>{fix.title}</Sentence>
        </h3>
        <div className="flex gap-2">
          {onPreview && fix.steps.some(({ change }) => change) && (
            <button
              type="button"
              aria-expanded={isPreviewed}
              onClick={({ currentTarget }) => onPreview(currentTarget)}
              className={`button ${isPreviewed ? "border-note bg-note-soft text-note" : ""}`}
            >
              <FlaskConical aria-hidden size={14} /> Preview
            </button>
          )}
          {fix.steps.length > 0 && (
            <CopyButton
              look={isPast ? "plain" : "primary"}
              label={`Copy ${isPast ? "past " : ""}${copy}`}
              text={`${fix.steps.map(commandOf).join("\n")}\n`}
            />
          )}
        </div>
      </div>
      {isPast && (
        <p className="bg-note-soft text-note rounded-md px-3 py-1 font-medium">
          This is for a past moment. Check the present before you run it.
        </p>
      )}
      <Steps steps={fix.steps} commandOf={commandOf} />
      {unnamed.map((cluster) => (
        <ContextQuestion key={cluster} cluster={cluster} answer={contexts.get(cluster)} />
      ))}
      <Remark label="Impact">{fix.disturbs}</Remark>
      {fix.guesses.map((guess) => (
        <Remark key={guess} label="Guessed">
          {guess}
        </Remark>
      ))}
      {fix.notes.map((note) => (
        <Remark key={note} label="Note">
          {note}
        </Remark>
      ))}
      {fix.undo.length > 0 && (
        <details className="open:space-y-2">
          <summary className="text-link min-h-6 text-[13px]">How to undo it</summary>
          <Steps steps={fix.undo} commandOf={commandOf} />
        </details>
      )}
    </div>
  );
}
