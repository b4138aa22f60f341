import type { ReactNode } from "react";
import { sentenceParts } from "@/lib/text";

/** Draws what a sentence has between backticks as code. All of it stays text. */
export function Sentence({ children }: { children: string }): ReactNode {
  return sentenceParts(children).map(({ text, isCode }, index) =>
    isCode ? (
      <code key={index} className="font-mono text-[0.92em] leading-none">
        {text}
      </code>
    ) : (
      text
    ),
  );
}
