import { X } from "lucide-react";
import dynamic from "next/dynamic";
import { useCallback, useEffect, useRef, type ReactNode } from "react";
import { portsOn } from "@/lib/layout/path-parts";
import { qualifiedName } from "@/lib/model/qualified-name";
import { OUTCOME_WORDS, probeName } from "@/lib/evidence/words";
import type { CallerReport, ProbeReport } from "@/lib/model/report";
import { duration } from "@/lib/text";
import type { InspectedObject, Inspection } from "@/lib/views/inspect";
import type { ViewBase } from "@/lib/views/view";
import { hopName, socketText } from "../common/names";
import { lookOfProbe, LOOKS, StateIcon } from "../common/state";
import { setQuery, useQuery } from "../data/use-query";
import { useView } from "../data/use-view";
import { partName } from "../graph/part-button";
import { CallerTable } from "../traffic/caller-table";
import { EventList } from "./event-list";
import { Sentence } from "../common/sentence";
import { FindingLink } from "../common/finding-link";

const ObjectYaml = dynamic(async () => (await import("./object-yaml")).ObjectYaml, { ssr: false });

function Probes({ probes, takenAt }: { probes: ProbeReport[]; takenAt: string }): ReactNode {
  if (probes.length === 0) return <p className="text-quiet">No probe has a result here.</p>;
  return (
    <ul aria-label="Probe results" className="space-y-1.5">
      {probes.map((probe, index) => (
        <li key={index} className="flex gap-1.5 wrap-anywhere">
          <StateIcon state={lookOfProbe(probe)} className="mt-0.5" />
          <p>
            {probeName(probe.target)} <strong>{OUTCOME_WORDS[probe.outcome]}</strong>
            {probe.outcome === "passed" && probe.latencyMs !== undefined && ` in ${probe.latencyMs} ms`}
            <span className="text-quiet block text-xs">
              <Sentence>{`${probe.detail} · from ${probe.origin.label}`}</Sentence> ·{" "}
              {duration(Date.parse(takenAt) - Date.parse(probe.at))} ago
              {!probe.counts && " · not counted"}
            </span>
          </p>
        </li>
      ))}
    </ul>
  );
}

function Measured({ measured }: Pick<Inspection, "measured">): ReactNode {
  return (
    <ul aria-label="What shows the fault" className="space-y-1 text-[13px] wrap-anywhere">
      {measured.map(({ field, observed }, index) => (
        <li key={index}>
          <span className="text-quiet">{field}:</span> <strong>{observed}</strong>
        </li>
      ))}
    </ul>
  );
}

function ObjectPicker({ objects, shown }: { objects: InspectedObject[]; shown: InspectedObject }): ReactNode {
  return (
    <div role="group" aria-label="Objects" className="flex flex-wrap gap-1.5">
      {objects.map((object) => (
        <button
          key={object.key}
          type="button"
          aria-pressed={object === shown}
          onClick={() => setQuery({ object: object.key })}
          className={`flex min-h-7 items-center gap-1.5 rounded-md border px-2 text-left text-[13px] wrap-anywhere ${object === shown ? "border-link bg-band font-semibold" : "border-line hover:bg-band"}`}
        >
          {object.evidence.length > 0 && <StateIcon state="warning" size={13} />}
          <span>
            {object.kind} {qualifiedName(object)} <span className="text-quiet font-normal">in {object.cluster}</span>
          </span>
        </button>
      ))}
    </div>
  );
}

function Heading({ children }: { children: ReactNode }): ReactNode {
  return <h3 className="pt-2 font-semibold">{children}</h3>;
}

export function Inspector({
  inspection: { part, hops, findings, probes, measured, objects },
  view: { takenAt, isPast },
  callers,
  onClose,
}: {
  inspection: Inspection;
  callers: readonly CallerReport[];
  view: ViewBase;
  onClose: () => void;
}): ReactNode {
  const query = useQuery();
  const shown = objects.find(({ key }) => key === query.object) ?? objects[0];
  const { cluster, kind, namespace, name } = shown ?? {};
  const { view } = useView("object", { cluster, kind, namespace, name, at: isPast ? query.at : undefined });
  const panel = useRef<HTMLElement>(null);
  const reveal = useCallback(() => {
    panel.current?.scrollIntoView({ block: "nearest" });
  }, []);
  useEffect(reveal, [part.id, reveal]);
  return (
    <section
      ref={panel}
      aria-label="Selection"
      onKeyDown={({ key }) => key === "Escape" && onClose()}
      className="card ring-link relative grid scroll-my-3 gap-x-8 gap-y-3 p-4 ring-2 lg:grid-cols-[5fr_7fr]"
    >
      <div className="min-w-0 space-y-1.5">
        <h2 className="pr-8 text-base font-semibold wrap-anywhere">
          {partName(part)}{" "}
          {"to" in part && <span className="text-quiet ml-1 text-sm font-normal">{portsOn(part)}</span>}
        </h2>
        <button
          type="button"
          onClick={onClose}
          aria-label="Close"
          className="hover:bg-band absolute top-2.5 right-2.5 rounded-md p-1.5"
        >
          <X aria-hidden size={18} />
        </button>
        {hops.map(({ id, hop, lane }) => (
          <p key={id} className="wrap-anywhere">
            {hops.length > 1 && <span className="font-medium">{hopName(hop.kind, lane)}: </span>}
            {hop.title !== hop.in.address && hop.title} <code className="font-mono text-xs">{socketText(hop.in)}</code>{" "}
            <span className="text-quiet">
              <Sentence>{hop.note ? `(${hop.resolved ? "" : "unknown: "}${hop.note})` : ""}</Sentence>
            </span>
          </p>
        ))}
        {findings.map(({ number, finding }) => (
          <FindingLink
            key={number}
            id={finding.id}
            className={`flex min-h-6 items-center gap-1.5 font-medium ${LOOKS[finding.severity].text}`}
          >
            <StateIcon state={finding.severity} />
            {number}. {finding.title}: see the fix
          </FindingLink>
        ))}
        {measured.length > 0 && (
          <>
            <Heading>What shows the fault</Heading>
            <Measured measured={measured} />
          </>
        )}
        {(probes.length > 0 || measured.length === 0) && (
          <>
            <Heading>Probes</Heading>
            <Probes probes={probes} takenAt={takenAt} />
          </>
        )}
        {shown && view && (
          <details open={view.events.length === 0 || view.events.some(({ type }) => type === "Warning")}>
            <summary className="pt-2 pb-1.5 font-semibold wrap-anywhere">
              Events of the {shown.kind} {shown.name}
            </summary>
            <EventList view={view} />
          </details>
        )}
      </div>
      <div className="min-w-0 space-y-2 lg:pr-7">
        {part.id === "traffic:client" && <CallerTable callers={callers} />}
        {shown ? (
          <>
            <ObjectPicker objects={objects} shown={shown} />
            {view && <ObjectYaml key={shown.key} view={view} evidence={shown.evidence} onShown={reveal} />}
          </>
        ) : (
          <p className="text-quiet">No object was read for this hop.</p>
        )}
      </div>
    </section>
  );
}
