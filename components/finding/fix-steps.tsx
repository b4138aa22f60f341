import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { unique } from "@/lib/collections";
import type { ClusterReport, Fix, Step } from "@/lib/model/report";
import { Command, CopyButton } from "../common/command";
import { ContextQuestion } from "../common/context-question";
import { lacksContext, useCommands } from "./use-commands";
import { useContexts } from "../common/use-contexts";

function Steps({ steps, commandOf }: { steps: readonly Step[]; commandOf: (step: Step) => string }): ReactNode {
  return (
    <ol className="space-y-2">
      {steps.map((step, index) => (
        <li key={index} className="space-y-1">
          <p className="wrap-anywhere">
            {steps.length > 1 && `${index + 1}. `}
            {step.text}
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
      <span className="text-ink font-semibold">{label}:</span> {children}
    </p>
  );
}

export function FixSteps({
  fix,
  clusters,
  isPreviewed = false,
  onPreview,
}: {
  fix: Fix;
  clusters: readonly ClusterReport[];
  isPreviewed?: boolean;
  onPreview?: (button: HTMLElement) => void;
}): ReactNode {
  const contexts = useContexts();
  const commandOf = useCommands(clusters);
  const unnamed = unique(fix.steps.map(({ cluster }) => cluster)).filter((name) => lacksContext(clusters, name));
  const changesNothing = fix.steps.every(({ change }) => change === null);
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-2">
        <h3 className="grow basis-56 text-base font-semibold wrap-anywhere">
          {changesNothing ? "Next" : "Fix"}: {fix.title}
        </h3>
        <div className="flex gap-2">
          {onPreview && !changesNothing && (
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
              look="primary"
              label={changesNothing ? "Copy commands" : "Copy fix"}
              text={`${fix.steps.map(commandOf).join("\n")}\n`}
            />
          )}
        </div>
      </div>
      {unnamed.map((cluster) => (
        <ContextQuestion key={cluster} cluster={cluster} answer={contexts.get(cluster)} />
      ))}
      <Steps steps={fix.steps} commandOf={commandOf} />
      <Remark label="Disturbs">{fix.disturbs}</Remark>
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
        <details className="space-y-2">
          <summary className="text-link text-[13px]">How to undo it</summary>
          <Steps steps={fix.undo} commandOf={commandOf} />
        </details>
      )}
    </div>
  );
}
