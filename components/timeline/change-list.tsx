import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { changeText } from "@/lib/display/incidents";
import type { Changes, FieldChange } from "@/lib/model/changes";
import { qualifiedName } from "@/lib/model/qualified-name";
import { plural } from "@/lib/text";

function Value({ text }: { text: string | null }): ReactNode {
  if (text === null) return <span className="text-quiet italic">not set</span>;
  return <code className="bg-band rounded-sm box-decoration-clone px-1 py-0.5 text-xs">{text}</code>;
}

function Change({ change }: { change: FieldChange }): ReactNode {
  const { object, field, before, after } = change;
  return (
    <li className="wrap-anywhere">
      <span className="text-quiet">{object.kind}</span> <span className="font-medium">{qualifiedName(object)}</span>{" "}
      {object.kind !== "Cluster" && <span className="text-quiet">in {object.cluster} </span>}
      {field === "" ? (
        <span className="font-medium">{changeText(change)}</span>
      ) : (
        <>
          <code className="mr-1 text-xs">{field}</code> <Value text={before} />
          <ArrowRight aria-hidden size={13} className="text-quiet mx-1 inline" />
          <span className="sr-only"> became </span>
          <Value text={after} />
        </>
      )}
    </li>
  );
}

/** Those after the first `shown` are folded. */
export function ChangeList({ changes: { fields, omitted }, shown }: { changes: Changes; shown: number }): ReactNode {
  const listOf = (some: Changes["fields"], label: string): ReactNode => (
    <ul aria-label={label} className="space-y-1">
      {some.map((change, index) => (
        <Change key={index} change={change} />
      ))}
    </ul>
  );
  return (
    <div className="space-y-1 text-[13px]">
      {listOf(fields.slice(0, shown), "Changed fields")}
      {fields.length > shown && (
        <details className="space-y-1">
          <summary className="text-link py-0.5">{plural(fields.length - shown + omitted, "more change")}</summary>
          {listOf(fields.slice(shown), "More changed fields")}
          {omitted > 0 && <p className="text-quiet">{omitted} of them are not listed.</p>}
        </details>
      )}
    </div>
  );
}
