import { useEffect, useRef, type ReactNode } from "react";
import { uniqueBy } from "@/lib/collections";
import type { Evidence } from "@/lib/model/report";
import { markedYaml } from "@/lib/views/marked-yaml";
import type { ObjectView } from "@/lib/views/object";

export function ObjectYaml({
  view: { object, isAbsent },
  evidence,
  onShown,
}: {
  view: ObjectView;
  evidence: Evidence[];
  /** It arrives late, and makes its panel taller. */
  onShown: () => void;
}): ReactNode {
  const frame = useRef<HTMLPreElement>(null);
  const { lines, unplaced } = markedYaml(
    object ?? {},
    evidence.map(({ field }) => field),
  );
  const firstMarked = lines.findIndex(({ isMarked }) => isMarked);
  const hasMark = firstMarked >= 0;
  useEffect(() => {
    const mark = frame.current?.querySelector("mark");
    if (mark) frame.current?.scrollTo({ top: mark.offsetTop - frame.current.clientHeight / 3 });
  }, [hasMark]);
  useEffect(onShown, [onShown]);
  return (
    <>
      {uniqueBy(evidence, (item) => JSON.stringify(item)).map(({ field, observed, expected }, index) => (
        <p key={index} className="text-[13px] wrap-anywhere">
          <code className="font-mono text-xs">{field}</code> is <strong>{observed}</strong>, and should be {expected}.
          {object && unplaced.includes(field) && <span className="text-quiet"> This field is not set.</span>}
        </p>
      ))}
      {object ? (
        <>
          <pre
            ref={frame}
            role="group"
            aria-label="YAML"
            tabIndex={0}
            className="bg-code relative max-h-60 overflow-y-auto rounded-md py-2 font-mono text-xs leading-5 text-slate-200"
          >
            {lines.map(({ text, isMarked }, index) => {
              const Line = isMarked ? "mark" : "span";
              const look = isMarked ? "border-red-400 bg-red-900 font-semibold text-white" : "border-transparent";
              return (
                <Line key={index} className={`block border-l-4 px-2 wrap-anywhere whitespace-pre-wrap ${look}`}>
                  {text}
                  {"\n"}
                </Line>
              );
            })}
          </pre>
          <p className="text-quiet text-xs">
            Only the fields that mirrorpath reads, with secrets masked. Do not apply it.
          </p>
        </>
      ) : (
        <p className="text-quiet">{isAbsent ? "This object does not exist." : "This object was not read."}</p>
      )}
    </>
  );
}
