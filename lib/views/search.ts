import { memoize } from "../memo";
import { idOf } from "../model/mirror-id";
import type { Report, Severity, Status } from "../model/report";
import { plural } from "../text";
import { causeSummaries, type PageRef } from "./causes";
import { mirrorsWorstFirst, mirrorTexts } from "./mirror-list";
import { firstOf, type Excerpt, type Moment, type Query } from "./view";
import { matcherOf } from "./words";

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
      title: summary,
      detail: `${code} · ${plural(mirrorCount, "mirror")}`,
      state: severity,
      to: shownOn ? { ...shownOn, query: { finding: id } } : { page: "overview" },
    }),
  );
}

function linkEntries(report: Report): Entry[] {
  return report.links.map((link) =>
    entry({
      id: link.id,
      title: `${link.cluster} → ${link.target.cluster ?? link.target.name}`,
      detail: `Link ${link.namespace}/${link.name}`,
      state: link.status,
      to: { page: "link", ...idOf(link) },
    }),
  );
}

const indexOf = memoize((report: Report): Record<string, Entry[]> => ({
  Causes: causeEntries(report),
  Mirrors: mirrorsWorstFirst(report).map((mirror, index) => ({
    text: mirrorTexts(report)[index] ?? "",
    result: {
      id: `${mirror.cluster}/${mirror.namespace}/${mirror.name}`,
      title: `${mirror.namespace}/${mirror.name}`,
      detail: `in ${mirror.cluster}`,
      state: mirror.status,
      to: { page: "mirror", ...idOf(mirror) },
    },
  })),
  Links: linkEntries(report),
  Clusters: report.clusters.map(({ name, notice }) =>
    entry(
      {
        id: name,
        title: name,
        detail: notice?.title ?? "Its mirrors",
        to: { page: "overview", query: { cluster: name } },
      },
      "cluster",
    ),
  ),
  Pages: PAGES.map((page) => entry(page)),
}));

/** Whatever is named by exactly what was typed comes first, and so does its group. */
export function searchView({ report }: Moment, { q = "" }: Query): SearchView {
  const hasWords = matcherOf(q);
  const typed = q.trim().toLowerCase();
  const exactness = (result: SearchResult | undefined): number => {
    const title = result?.title.toLowerCase();
    return Number(title === typed || title?.endsWith(`/${typed}`));
  };
  const groups = Object.entries(indexOf(report)).map(([name, entries]) => {
    const found = entries.filter(({ text }) => hasWords(text)).map(({ result }) => result);
    const ranked = [...found.filter(exactness), ...found.filter((result) => !exactness(result))];
    return { name, ...firstOf(ranked, MOST_IN_A_GROUP) };
  });
  return {
    q,
    groups: groups.filter(({ total }) => total > 0).sort((a, b) => exactness(b.items[0]) - exactness(a.items[0])),
  };
}
