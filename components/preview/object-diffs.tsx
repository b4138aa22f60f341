import type { ReactNode } from "react";
import { qualifiedName } from "@/lib/model/qualified-name";
import type { DiffLine, SharedDiff } from "@/lib/preview/diffs";
import { listed, plural } from "@/lib/text";
import type { Diffs } from "@/lib/views/preview";

const LOOKS: Record<DiffLine["mark"], { sign: string; look: string }> = {
  added: { sign: "+", look: "bg-good-soft text-good" },
  removed: { sign: "-", look: "bg-bad-soft text-bad" },
  same: { sign: " ", look: "text-quiet" },
  gap: { sign: "⋯", look: "text-quiet" },
};

function Line({ line: { mark, text } }: { line: DiffLine }): ReactNode {
  const { sign, look } = LOOKS[mark];
  const indent = text.length - text.trimStart().length;
  return (
    <div data-mark={mark} className={`flex px-3 ${look}`}>
      <span className="w-4 shrink-0 select-none">{sign}</span>
      {/* A line that wraps keeps its depth. */}
      <span className="shrink-0 whitespace-pre">{text.slice(0, indent)}</span>
      <span className="min-w-0 wrap-anywhere">{text.slice(indent)}</span>
    </div>
  );
}

function OneDiff({ diff }: { diff: SharedDiff }): ReactNode {
  return (
    <li className="border-line overflow-hidden rounded-md border">
      <p className="bg-band px-3 py-1.5 text-[13px] wrap-anywhere">
        <span className="font-semibold">
          {diff.kind} {qualifiedName(diff)}
        </span>{" "}
        <span className="text-quiet">
          in {diff.cluster} is {diff.action}
        </span>
        {diff.alike.length > 0 && <span className="text-quiet block">The same for {listed(diff.alike, 6)}.</span>}
      </p>
      {diff.lines.length > 0 && (
        <div className="py-1.5 font-mono text-xs leading-5">
          {diff.lines.map((line, index) => (
            <Line key={index} line={line} />
          ))}
          {diff.linesLeftOut > 0 && <p className="text-quiet px-3">and {plural(diff.linesLeftOut, "more line")}</p>}
        </div>
      )}
    </li>
  );
}

export function ObjectDiffs({ title, diffs, none }: { title: string; diffs: Diffs; none: string }): ReactNode {
  return (
    <div className="min-w-0 space-y-2">
      <h3 className="font-semibold">{title}</h3>
      {diffs.shown.length === 0 ? (
        <p className="text-quiet">{none}</p>
      ) : (
        <ul aria-label={title} className="space-y-2">
          {diffs.shown.map((diff) => (
            <OneDiff key={`${diff.cluster}/${diff.kind}/${qualifiedName(diff)}`} diff={diff} />
          ))}
        </ul>
      )}
      {diffs.leftOut > 0 && <p className="text-quiet">And {plural(diffs.leftOut, "more object")}.</p>}
    </div>
  );
}
