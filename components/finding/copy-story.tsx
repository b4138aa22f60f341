import type { ReactNode } from "react";
import { dataDates } from "@/lib/display/data-dates";
import { pathMarkdown, type PathStory } from "@/lib/formats/markdown-path";
import type { ViewBase } from "@/lib/views/view";
import { CopyButton } from "../common/command";
import { useCommands } from "./use-commands";

export function CopyStory({ story, view }: { story: PathStory; view: ViewBase }): ReactNode {
  const commandOf = useCommands(view.clusters);
  const past = view.isPast ? " This is a past moment: check the present before you run a fix." : "";
  const sentences = [...story.sentences, dataDates(view.takenAt, view.clusters) + past];
  return <CopyButton look="plain" label="Copy as Markdown" text={pathMarkdown({ ...story, sentences }, commandOf)} />;
}
