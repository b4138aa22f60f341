import type { ReactNode } from "react";
import { duration } from "@/lib/text";
import type { ObjectView } from "@/lib/views/object";
import { StateIcon } from "../common/state";

export function EventList({ view: { isRead, events, takenAt } }: { view: ObjectView }): ReactNode {
  if (!isRead) return <p className="text-quiet">Events were not read.</p>;
  if (events.length === 0) return <p className="text-quiet">None. Kubernetes keeps them for an hour by default.</p>;
  return (
    <ul aria-label="Events" tabIndex={0} className="max-h-56 space-y-1.5 overflow-y-auto">
      {events.map(({ type, reason, message, count, at, about }, index) => (
        <li key={index} className="flex gap-1.5 wrap-anywhere">
          <StateIcon state={type === "Warning" ? "warning" : "info"} className="mt-0.5" />
          <p>
            <strong>{reason}</strong> {message}
            <span className="text-quiet block text-xs">
              {[
                type,
                about,
                count > 1 && `${count} times`,
                at && `${duration(Date.parse(takenAt) - Date.parse(at))} ago`,
              ]
                .filter(Boolean)
                .join(" · ")}
            </span>
          </p>
        </li>
      ))}
    </ul>
  );
}
