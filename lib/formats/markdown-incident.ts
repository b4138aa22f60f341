// An incident as Markdown, for a post-mortem. Whatever came from a cluster stays text.
import { present, uniqueBy } from "../collections";
import { withoutOwnKubeconfig } from "../display/commands";
import { dataDates } from "../display/data-dates";
import {
  changedObjectText,
  changesHeading,
  changeText,
  endLabel,
  endText,
  failedCallsText,
  INCIDENT_STATUS_WORDS,
  lengthText,
  placeText,
  returnsText,
  scenePath,
  seenText,
  storyOf,
  type StoryEntry,
} from "../display/incidents";
import type { Changes } from "../model/changes";
import type { Incident, Scene } from "../model/incident";
import { qualifiedName } from "../model/qualified-name";
import { listed, utcTime } from "../text";
import { code, findingMarkdown, prose } from "./markdown";
import { laneLine } from "./markdown-path";

const MOST = { names: 20, entries: 30, findingsAtOneTime: 5, findingsInFull: 5 };

function timeOf(time: string): string {
  return utcTime(Date.parse(time));
}

function namesOf(named: Incident["mirrors"]): string {
  return listed(
    named.map((one) => code(qualifiedName(one))),
    MOST.names,
  );
}

function factsOf(incident: Incident, url: string | undefined): string[] {
  const { id, status, startedAt, isStartSeen, endedAt, links, mirrors, callers } = incident;
  const [seen, possible] = [callers.filter(({ isSeen }) => isSeen), callers.filter(({ isSeen }) => !isSeen)];
  const facts: [string, string | false][] = [
    ["Incident", url ? `[${code(id)}](<${url}>)` : code(id)],
    ["Worst status", INCIDENT_STATUS_WORDS[status]],
    ["Started", `${timeOf(startedAt)}${isStartSeen ? "" : " or earlier"}`],
    [endLabel(incident), endedAt === null ? "not yet" : timeOf(endedAt)],
    ["Length", [`${lengthText(incident)}.`, returnsText(incident)].filter(present).join(" ")],
    [
      "Links",
      links.length > 0 &&
        listed(
          links.map((link) => code(link.id)),
          MOST.names,
        ),
    ],
    [`Mirrors (${mirrors.length})`, mirrors.length > 0 && namesOf(mirrors)],
    ["Callers whose calls failed", seen.length > 0 && namesOf(seen)],
    ["Workloads that may call them", possible.length > 0 && namesOf(possible)],
    ["Failed calls", failedCallsText(incident)],
  ];
  return facts.flatMap(([label, value]) => (value ? `- **${label}:** ${value}` : []));
}

function changeLines(changes: Changes): string[] {
  const { fields, omitted } = changes;
  return [
    `  - ${changesHeading(changes)}`,
    ...fields.map((change) => `    - ${prose(changedObjectText(change))} ${changeText(change, code)}`),
    ...(omitted > 0 ? [`    - and ${omitted} more`] : []),
  ];
}

function entryLines({ at, findings, changes }: StoryEntry, incident: Incident): string[] {
  const told = findings
    .slice(0, MOST.findingsAtOneTime)
    .map((one) =>
      [prose(one.summary), one.code && `(${code(one.code)})`, seenText(one, incident)].filter(present).join(" "),
    );
  const rest = findings.length - told.length;
  const text =
    told.length > 0
      ? `${told.join(" ")}${rest > 0 ? ` And ${rest} more.` : ""}`
      : `${endLabel(incident)}. ${endText(incident) ?? ""}`;
  return [`- **${timeOf(at)}:** ${text}`, ...(changes ? changeLines(changes) : [])];
}

function pathBlocks(scene: Scene | undefined): string[] {
  const lanes = scene ? scenePath(scene).lanes : [];
  if (!scene || lanes.length === 0) return [];
  const of = scene.mirror ? ` of ${code(qualifiedName(scene.mirror))}` : "";
  return [`## The path${of} at ${timeOf(scene.takenAt)}`, lanes.map(laneLine).join("\n")];
}

function findingBlocks({ scenes }: Incident): string[] {
  const shown = scenes.flatMap((scene) =>
    scene.findings.filter(({ id }) => id === scene.finding).map((finding) => ({ scene, finding })),
  );
  return uniqueBy(shown, ({ finding }) => finding.code)
    .slice(0, MOST.findingsInFull)
    .map(({ scene, finding }) =>
      findingMarkdown(finding, {
        mirror: scene.mirror ?? undefined,
        dates: dataDates(scene.takenAt, scene.clusters),
        edge: `${finding.from} → ${finding.to}`,
        commandOf: ({ command }) => withoutOwnKubeconfig(command),
      }).trimEnd(),
    );
}

export function incidentMarkdown(incident: Incident, url?: string): string {
  const story = storyOf(incident);
  const entries = story.length > MOST.entries ? story.toSpliced(MOST.entries - 1, story.length - MOST.entries) : story;
  const blocks = [
    `# ${prose(`${incident.title}: ${placeText(incident)}`)}`,
    prose(incident.summary),
    factsOf(incident, url).join("\n"),
    "## What happened",
    entries.flatMap((entry) => entryLines(entry, incident)).join("\n"),
    ...(story.length > entries.length ? [`${story.length - entries.length} later entries are left out.`] : []),
    ...pathBlocks(incident.scenes[0]),
    ...findingBlocks(incident),
  ];
  return `${blocks.join("\n\n")}\n`;
}
