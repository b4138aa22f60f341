import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { changesHeading, endLabel, endText, seenText, storyOf, type StoryEntry } from "@/lib/display/incidents";
import type { Incident } from "@/lib/model/incident";
import { plural } from "@/lib/text";
import { DateTime } from "../common/clock";
import { LOOKS, StateIcon } from "../common/state";
import { setQuery } from "../data/use-query";
import { INCIDENT_STATES } from "../history/incident-table";
import { ChangeList } from "../timeline/change-list";
import { TimeAxis } from "../timeline/time-axis";
import { Sentence } from "../common/sentence";

const MOST = { entries: 50, findingsAtOneTime: 5, changesShown: 5 };

/** For an incident that flapped. */
function Stretches({ incident: { stretches, status, startedAt } }: { incident: Incident }): ReactNode {
  const [from, until] = [Date.parse(startedAt), Date.parse(stretches.at(-1)?.until ?? startedAt)];
  const percent = (ms: number): string => `${(100 * ms) / Math.max(1, until - from)}%`;
  return (
    <figure>
      <figcaption className="text-quiet pb-1 text-xs">The fault was seen {stretches.length} times.</figcaption>
      <svg
        aria-hidden
        height={16}
        className={`bg-band w-full rounded-sm fill-current ${LOOKS[INCIDENT_STATES[status]].text}`}
      >
        {stretches.map((one) => (
          <rect
            key={one.from}
            x={percent(Date.parse(one.from) - from)}
            width={percent(Math.max((until - from) / 400, Date.parse(one.until) - Date.parse(one.from)))}
            height={16}
          />
        ))}
      </svg>
      <TimeAxis from={from} until={until} />
    </figure>
  );
}

function showPathOf(finding: string): void {
  setQuery({ finding });
  scrollTo(0, 0);
}

function Entry({ entry, incident, shown }: { entry: StoryEntry; incident: Incident; shown?: string }): ReactNode {
  const { at, findings, changes } = entry;
  const rest = findings.length - MOST.findingsAtOneTime;
  return (
    <li className="border-line grid gap-x-4 gap-y-1 border-t py-2.5 last:pb-0 sm:grid-cols-[8.5rem_1fr]">
      <p className="text-quiet text-[13px]">
        <DateTime at={at} />
      </p>
      <div className="min-w-0 space-y-1.5 wrap-anywhere">
        {findings.slice(0, MOST.findingsAtOneTime).map((one) => (
          <p key={one.id}>
            <StateIcon state={INCIDENT_STATES[one.status]} className="mr-1.5 inline align-text-bottom" />
            <span className="font-semibold">{one.title}.</span> <Sentence>{one.summary}</Sentence>{" "}
            <span className="text-quiet">{seenText(one, incident)}</span>{" "}
            {one.id !== shown && incident.scenes.some(({ finding }) => finding === one.id) && (
              <button type="button" className="text-link underline" onClick={() => showPathOf(one.id)}>
                Show its path
              </button>
            )}
          </p>
        ))}
        {rest > 0 && <p className="text-quiet">And {plural(rest, "more finding")}.</p>}
        {findings.length === 0 && (
          <p>
            <Flag aria-hidden size={16} className="text-quiet mr-1.5 inline align-text-bottom" />
            <span className="font-semibold">{endLabel(incident)}.</span> {endText(incident)}
          </p>
        )}
        {changes && (
          <div className="space-y-1 pl-5.5">
            <p className="text-quiet text-[13px]">{changesHeading(changes)}</p>
            {changes.fields.length > 0 && <ChangeList changes={changes} shown={MOST.changesShown} />}
          </div>
        )}
      </div>
    </li>
  );
}

/** `shown` is the finding whose path is drawn. */
export function Story({ incident, shown }: { incident: Incident; shown?: string }): ReactNode {
  const story = storyOf(incident);
  const leftOut = Math.max(0, story.length - MOST.entries);
  return (
    <section aria-label="What happened" className="card min-w-0 space-y-2 px-4 py-3">
      <h2 className="text-base font-semibold">What happened</h2>
      {incident.stretches.length > 1 && <Stretches incident={incident} />}
      {!incident.isStartSeen && (
        <p className="text-quiet">The fault was already there when mirrorpath started to watch.</p>
      )}
      <ol>
        {story.toSpliced(MOST.entries - 1, leftOut).map((entry) => (
          <Entry key={`${entry.at} ${entry.findings.length}`} entry={entry} incident={incident} shown={shown} />
        ))}
      </ol>
      {leftOut > 0 && (
        <p className="text-quiet">
          {plural(leftOut, "later entry is", "later entries are")} left out. The API has all.
        </p>
      )}
    </section>
  );
}
