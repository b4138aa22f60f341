import type { ReactNode } from "react";
import { unique } from "@/lib/collections";
import { commandForContext } from "@/lib/fixes/shell";
import type { ClusterReport, Fix, Step } from "@/lib/report/schema";
import { Command, CopyButton } from "./command";
import { ContextQuestion } from "./context-question";
import { useContexts } from "./use-contexts";

function Steps({ steps, commandOf }: { steps: Step[]; commandOf: (step: Step) => string }): ReactNode {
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

export function FixSteps({ fix, clusters }: { fix: Fix; clusters: ClusterReport[] }): ReactNode {
  const contexts = useContexts();
  const unnamed = unique(fix.steps.map(({ cluster }) => cluster)).filter((name) =>
    clusters.some((cluster) => cluster.name === name && cluster.context === null && cluster.source !== "demo"),
  );
  const commandOf = (step: Step): string => {
    const context = unnamed.includes(step.cluster) ? contexts.get(step.cluster) : undefined;
    return context === undefined ? step.command : commandForContext(step.aroundContext, context);
  };
  const changesNothing = fix.steps.every(({ change }) => change === null);
  return (
    <div className="space-y-2">
      <div className="flex items-center justify-between gap-3">
        <h3 className="text-base font-semibold">
          {changesNothing ? "Next" : "Fix"}: {fix.title}
        </h3>
        {fix.steps.length > 0 && (
          <CopyButton
            primary
            label={changesNothing ? "Copy commands" : "Copy fix"}
            text={`${fix.steps.map(commandOf).join("\n")}\n`}
          />
        )}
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
