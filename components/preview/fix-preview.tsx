import { FlaskConical, X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import type { MirrorId } from "@/lib/model/mirror-id";
import type { Preview } from "@/lib/views/preview";
import { useQuery } from "../data/use-query";
import { useView } from "../data/use-view";
import { ObjectDiffs } from "./object-diffs";
import { PredictedOutcome } from "./predicted-outcome";
import { Sentence } from "../common/sentence";
import { StateIcon } from "../common/state";

function Unknowns({ title, unknowns }: { title: string; unknowns: Preview["unknowns"] }): ReactNode {
  if (unknowns.length === 0) return null;
  return (
    <div className="space-y-1">
      <h3 className="font-semibold">{title}</h3>
      <ul aria-label={title} className="text-quiet list-disc pl-5 wrap-anywhere">
        {unknowns.map(({ text }) => (
          <li key={text}>
            <Sentence>{text}</Sentence>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Details({ preview: { predicted, unknowns, byFix, byControllers } }: { preview: Preview }): ReactNode {
  return (
    <>
      {predicted && <PredictedOutcome predicted={predicted} />}
      <Unknowns title="Not predicted" unknowns={unknowns.filter(({ isDecisive }) => isDecisive)} />
      <div className="grid gap-x-8 gap-y-4 lg:grid-cols-2">
        <ObjectDiffs title="What the fix changes" diffs={byFix} none="Nothing that can be shown in advance." />
        {predicted && <ObjectDiffs title="What controllers then do" diffs={byControllers} none="Nothing more." />}
      </div>
      {predicted && <Unknowns title="Assumed" unknowns={unknowns} />}
    </>
  );
}

export function FixPreview({
  mirror,
  findingId,
  fixIndex,
  onClose,
}: {
  mirror?: MirrorId;
  findingId: string;
  fixIndex: number;
  onClose: () => void;
}): ReactNode {
  const { at, caller, port } = useQuery();
  const { view } = useView("preview", { ...mirror, finding: findingId, fix: String(fixIndex), at, caller, port });
  const panel = useRef<HTMLElement>(null);
  const isHarmful = view?.state === "ready" && view.isHarmful;
  const hasView = view !== undefined;
  // It opens under a card that may fill the window. Its height is known only once its data has come.
  useEffect(() => {
    if (!hasView) return;
    panel.current?.focus({ preventScroll: true });
    panel.current?.scrollIntoView({ block: "nearest" });
  }, [hasView, fixIndex]);
  return (
    <section
      ref={panel}
      tabIndex={-1}
      aria-label="Prediction"
      onKeyDown={({ key }) => key === "Escape" && onClose()}
      className="card border-note scroll-my-4 overflow-hidden border-2 border-dashed outline-none"
    >
      <div className="bg-note-soft text-note flex items-start justify-between gap-3 px-4 py-2">
        <div className="flex min-h-8 min-w-0 flex-wrap items-center gap-x-3">
          <h2 className="flex items-center gap-1.5 text-base font-semibold">
            <FlaskConical aria-hidden size={18} /> Prediction
          </h2>
          <p className="wrap-anywhere">
            {view?.state === "ready" && (
              <span className="font-medium">
                <Sentence>{view.title}</Sentence>.{" "}
              </span>
            )}
            Nothing has been changed in any cluster.
          </p>
        </div>
        <button type="button" onClick={onClose} className="button text-ink">
          <X aria-hidden size={14} /> Close
        </button>
      </div>
      <div className="space-y-4 p-4">
        <p aria-live="polite" className={`text-lg font-semibold wrap-anywhere ${isHarmful ? "text-warn" : ""}`}>
          {isHarmful && <StateIcon state="warning" size={20} className="mr-1.5 inline align-[-3px]" />}
          <Sentence>{view?.sentence ?? "Predicting…"}</Sentence>
        </p>
        {view?.state === "ready" && <Details preview={view} />}
      </div>
    </section>
  );
}
