// Narrows a report to what someone asked about, or says why it cannot.
import { unique } from "../collections";
import { qualifiedName } from "../model/qualified-name";
import type { LinkReport, Report } from "../model/report";
import { listed } from "../text";
import { isUnreadable } from "../verdict/causes";
import { linkIdsOf } from "../verdict/end-to-end";
import { narrowed } from "../verdict/narrow";
import { matchesOf, type Match } from "./matches";
import type { PastedName } from "./pasted-name";

const MOST_CHOICES = 8;

export interface Subject {
  name?: PastedName;
  namespace?: string;
  /** Its name, or NAMESPACE/NAME. */
  link?: string;
}

/** `port` is the one of its mirrors that was asked about. */
export type Narrowed = { report: Report; note?: string; port?: number } | { problem: string };

function choose(names: string[]): string {
  return `Choose among ${listed(unique(names), MOST_CHOICES)}.`;
}

/** What is not read may well exist. */
function absent({ clusters, caller }: Report, what: string, choices: string[]): Narrowed {
  const unread = clusters.filter((one) => isUnreadable(one) || one.state === "loading").map(({ name }) => name);
  const where = caller ? " in the caller's cluster" : "";
  const lead = unread.length > 0 ? `Cannot read ${listed(unread)}. Elsewhere there is` : "There is";
  const hint = choices.length > 0 ? choose(choices) : "The clusters that were read have none.";
  return { problem: `${lead} no ${what}${where}. ${hint}` };
}

function partOf(
  report: Report,
  { mirrors, unmirrored, links }: Pick<Match, "mirrors" | "unmirrored" | "links">,
): Report {
  const wanted = new Set<object>([...mirrors, ...unmirrored, ...links]);
  const isWanted = (one: object): boolean => wanted.has(one);
  return narrowed(report, isWanted, isWanted, isWanted);
}

/** A verdict on its other ports would be a false green for this one. */
function withPortChecked(report: Report, match: Match, pasted: PastedName): Narrowed {
  const { name, mirrors, hasMirrorPorts, note } = match;
  const port = pasted.port ?? pasted.defaultPort;
  const ports = unique(mirrors.flatMap((mirror) => mirror.ports));
  if (port === undefined || !hasMirrorPorts || ports.length === 0) return { report, note };
  if (ports.includes(port)) return { report, note, port };
  const fact = `${name} has no port ${port}`;
  const advice = `It has ${ports.length === 1 ? "port" : "ports"} ${listed(ports, MOST_CHOICES)}.`;
  return pasted.port === undefined
    ? { report, note: [note, `${fact}, which that URL connects to.`, advice].filter(Boolean).join(" ") }
    : { problem: `${fact}. ${advice}` };
}

export function partAbout(report: Report, { name: pasted, namespace, link }: Subject): Narrowed {
  if (!pasted && namespace === undefined && link === undefined) return { report };
  const isNamed = (one: LinkReport): boolean => link === undefined || link === one.name || link === qualifiedName(one);
  const links = report.links.filter(isNamed);
  const linkNames = report.links.map(({ name }) => name);
  if (link !== undefined && links.length === 0) return absent(report, `Link ${link}`, linkNames);

  const isInScope = (one: { namespace: string }, linkIds: string[]): boolean =>
    one.namespace === (namespace ?? one.namespace) &&
    (link === undefined || links.some(({ id }) => linkIds.includes(id)));
  const mirrors = report.mirrors.filter((mirror) => isInScope(mirror, linkIdsOf(mirror)));
  const unmirrored = report.unmirrored.filter((one) => isInScope(one, [one.linkId]));
  const scope = `${namespace === undefined ? "" : ` in namespace ${namespace}`}${link === undefined ? "" : ` on Link ${link}`}`;
  if (!pasted) {
    if (namespace === undefined) return { report: partOf(report, { mirrors, unmirrored, links }) };
    if (mirrors.length + unmirrored.length > 0) return { report: partOf(report, { mirrors, unmirrored, links: [] }) };
    const namespaces = report.mirrors.map((mirror) => mirror.namespace);
    return absent(report, `mirror${scope}`, namespaces);
  }

  const matches = matchesOf({ clusters: report.clusters, links, mirrors, unmirrored }, pasted);
  const [match, other] = matches;
  const { service, host = "" } = pasted;
  const wanted = service ? qualifiedName({ ...service, namespace: service.namespace ?? "" }) : host;
  if (other)
    return { problem: `${wanted} is in ${matches.length} namespaces. ${choose(matches.map(({ name }) => name))}` };
  if (match?.problem) return { problem: match.problem };
  if (match) return withPortChecked(partOf(report, match), match, pasted);
  const alike = report.mirrors.filter(({ name }) => service && name.startsWith(service.name));
  const choices = (alike.length > 0 ? alike : report.mirrors).map(qualifiedName);
  return absent(report, `${service ? "mirror" : "mirror or gateway at"} ${wanted}${scope}`, choices);
}
