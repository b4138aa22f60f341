// Cloud context names are mostly account and region. A graph shows the part that tells clusters apart.
import { groupBy } from "../collections";

const CLOUD_NAMES = [
  /^arn:[^:]+:eks:(?<place>[^:]+):[^:]*:cluster\/(?<own>.+)$/,
  /^gke_[^_]+_(?<place>[^_]+)_(?<own>.+)$/,
];

/** Shortest first. */
function formsOf(name: string): string[] {
  const { own, place } = CLOUD_NAMES.map((pattern) => pattern.exec(name)).find(Boolean)?.groups ?? {};
  return own && place ? [own, `${own} (${place})`, name] : [name];
}

/** Gives each of these clusters the shortest name that no other could have. */
export function shortNames(names: Iterable<string>): (name: string) => string {
  const uses = groupBy([...new Set(names)].flatMap(formsOf), (form) => form);
  return (name) => formsOf(name).find((form) => uses.get(form)?.length === 1) ?? name;
}

/** Cuts long names at the front, by whole words: a fleet's names differ at the end. One that would be ambiguous stays whole. */
export function endsOfNames(names: Iterable<string>, longest: number): (name: string) => string {
  const endOf = (name: string): string => {
    if (name.length <= longest) return name;
    const tail = name.slice(-longest);
    return `…${tail.slice(tail.search(/[-_./]./) + 1)}`;
  };
  const uses = groupBy([...new Set(names)], endOf);
  return (name) => (uses.get(endOf(name))?.length === 1 ? endOf(name) : name);
}
