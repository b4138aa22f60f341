import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import type { FieldChange } from "@/lib/history/field-changes";
import type { Outage } from "@/lib/history/timeline";
import type { MirrorId } from "@/lib/model/mirror-id";
import { qualifiedName } from "@/lib/model/qualified-name";
import { duration, plural } from "@/lib/text";
import { clockTime } from "../common/clock";
import { useTimeline } from "./use-timeline";

function Value({ text }: { text: string | null }): ReactNode {
  if (text === null) return <span className="text-quiet italic">not set</span>;
  return <code className="bg-band rounded-sm box-decoration-clone px-1 py-0.5 text-xs">{text}</code>;
}

function Change({ change: { object, field, before, after } }: { change: FieldChange }): ReactNode {
  return (
    <li className="border-line col-span-full grid grid-cols-subgrid items-baseline gap-y-0.5 border-t py-1.5 wrap-anywhere">
      <span>
        <span className="text-quiet">{object.kind}</span> <span className="font-medium">{qualifiedName(object)}</span>{" "}
        <span className="text-quiet">in {object.cluster}</span>
      </span>
      {field === "" ? (
        <span>{after === null ? "was deleted" : "was created"}</span>
      ) : (
        <>
          <code className="text-xs">{field}</code>
          <span>
            <Value text={before} />
            <ArrowRight aria-hidden size={13} className="text-quiet mx-1.5 inline" />
            <span className="sr-only"> became </span>
            <Value text={after} />
          </span>
        </>
      )}
    </li>
  );
}

function ChangeList({ at, status, since, changes, omitted }: Outage): ReactNode {
  const span = `the ${duration(Math.max(1000, at - since))} before it began ${status === "degraded" ? "to degrade" : "failing"} at ${clockTime(at)}`;
  if (changes.length === 0) {
    return (
      <p className="text-[13px]">
        <span className="font-semibold">Nothing that was read on this path changed</span> in {span}.{" "}
        <span className="text-quiet">Look at the network, at what expires, or at what mirrorpath does not read.</span>
      </p>
    );
  }
  return (
    <div className="text-[13px]">
      <p className="text-quiet pb-1.5">In {span}:</p>
      <ul aria-label="Changed fields" className="grid gap-x-6 md:grid-cols-[fit-content(38%)_fit-content(30%)_1fr]">
        {changes.map((change, index) => (
          <Change key={index} change={change} />
        ))}
      </ul>
      {omitted > 0 && <p className="text-quiet">And {plural(omitted, "more field")}.</p>}
    </div>
  );
}

export function Changes({ mirror }: { mirror: MirrorId }): ReactNode {
  const broke = useTimeline(mirror)?.break;
  if (!broke) return null;
  return (
    <section aria-label="What changed" className="card space-y-1 px-4 py-3">
      <h2 className="text-base font-semibold">What changed</h2>
      <ChangeList {...broke} />
    </section>
  );
}
