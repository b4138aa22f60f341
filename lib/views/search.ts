import { memoize } from "../memo";
import { idOf } from "../model/mirror-id";
import type { Report, Severity, Status } from "../model/report";
import { parsePastedName } from "../naming/pasted-name";
import { plainSentence, plural } from "../text";
import { causeSummaries, type PageRef } from "./causes";
import { mirrorsWorstFirst, mirrorTexts } from "./mirror-list";
import { firstOf, type Excerpt, type Moment, type Query } from "./view";
import { matcherOf, namedBy } from "./words";

const MOST_IN_A_GROUP = 6;

export interface SearchResult {
  id: string;
  title: string;
  detail: string;
  state?: Status | Severity;
  to: (PageRef | { page: "overview" | "wall" }) & { query?: Query };
}

export interface SearchView {
  /** The words that this answers. */
  q: string;
  groups: (Excerpt<SearchResult> & { name: string })[];
}

interface Entry {
  result: SearchResult;
  text: string;
  /** The part of the report that a pasted name may stand for. */
  about?: object;
}

const PAGES: SearchResult[] = [
  { id: "overview", title: "Overview", detail: "Causes, Links and mirrors", to: { page: "overview" } },
  { id: "wall", title: "Wall screen", detail: "The overview for across a room", to: { page: "wall" } },
];

function entry(result: SearchResult, otherWords = ""): Entry {
  return { result, text: [result.title, result.detail, result.state, otherWords].join(" ").toLowerCase() };
}

function causeEntries(report: Report): Entry[] {
  return causeSummaries(report).map(({ id, code, summary, severity, mirrorCount, shownOn }) =>
    entry({
      id,
      title: plainSentence(summary),
      detail: `${code} · ${plural(mirrorCount, "mirror")}`,
      state: severity,
      to: shownOn ? { ...shownOn, query: { finding: id } } : { page: "overview", query: { finding: id } },
    }),
  );
}

function linkEntries(report: Report): Entry[] {
  return report.links.map((link) => ({
    about: link,
    ...entry({
      id: link.id,
      title: `${link.cluster} → ${link.target.cluster ?? link.target.name}`,
      detail: `Link ${link.namespace}/${link.name}`,
      state: link.status,
      to: { page: "link", ...idOf(link) },
    }),
  }));
}

function unmirroredEntries({ unmirrored, links }: Report): Entry[] {
  return unmirrored.map((one) => {
    const { linkId, cluster, namespace, name, mirror, findings } = one;
    const link = links.find(({ id }) => id === linkId);
    const result: SearchResult = {
      id: `${linkId}/${namespace}/${mirror.name}`,
      title: `${namespace}/${name}`,
      detail: `in ${cluster} has no mirror ${mirror.name} in ${mirror.cluster}`,
      to: link ? { page: "link", ...idOf(link), query: { finding: findings[0] } } : { page: "overview" },
    };
    return { ...entry(result), about: one };
  });
}

const indexOf = memoize((report: Report): Record<string, Entry[]> => ({
  Causes: causeEntries(report),
  Mirrors: mirrorsWorstFirst(report).map((mirror, index) => ({
    about: mirror,
    text: mirrorTexts(report)[index] ?? "",
    result: {
      id: `${mirror.cluster}/${mirror.namespace}/${mirror.name}`,
      title: `${mirror.namespace}/${mirror.name}`,
      detail: `in ${mirror.cluster}`,
      state: mirror.status,
      to: { page: "mirror", ...idOf(mirror) },
    },
  })),
  "Exports with no mirror": unmirroredEntries(report),
  Links: linkEntries(report),
  Clusters: report.clusters.map(({ name, notice }) =>
    entry(
      {
        id: name,
        title: name,
        detail: plainSentence(notice?.title ?? "Its mirrors"),
        to: { page: "overview", query: { cluster: name } },
      },
      "cluster",
    ),
  ),
  Pages: PAGES.map((page) => entry(page)),
}));

function withPort(result: SearchResult, port: number | undefined): SearchResult {
  if (port === undefined || result.to.page !== "mirror") return result;
  // The status is the whole mirror's, and the port may have another.
  return {
    ...result,
    state: undefined,
    detail: `${result.detail}, port ${port}`,
    to: { ...result.to, query: { port: String(port) } },
  };
}

/** Whatever is named by exactly what was typed comes first, and so does its group. */
export function searchView({ report }: Moment, { q = "" }: Query): SearchView {
  const hasWords = matcherOf(q);
  const { port } = parsePastedName(q) ?? {};
  const typed = q.trim().toLowerCase();
  const named = new Set<object | undefined>(
    namedBy(report, q).flatMap(({ links, mirrors, unmirrored }) => [...links, ...mirrors, ...unmirrored]),
  );
  const isExact = ({ result, about }: Entry): boolean => {
    const title = result.title.toLowerCase();
    return named.has(about) || title === typed || title.endsWith(`/${typed}`);
  };
  const groups = Object.entries(indexOf(report)).map(([name, entries]) => {
    const exact = entries.filter(isExact);
    const ranked = [...exact, ...entries.filter((one) => hasWords(one.text) && !isExact(one))];
    const results = ranked.map(({ result, about }) => (named.has(about) ? withPort(result, port) : result));
    return { hasExact: exact.length > 0, group: { name, ...firstOf(results, MOST_IN_A_GROUP) } };
  });
  const inOrder = groups.sort((a, b) => Number(b.hasExact) - Number(a.hasExact)).map(({ group }) => group);
  return { q, groups: inOrder.filter(({ total }) => total > 0) };
}
