// Indexes by label, so that matching thousands of selectors against thousands of objects does not try every pair.
import { groupBy } from "../collections";
import { memoize } from "../memo";

type Labels = Record<string, string> | undefined;

interface Labelled {
  metadata: { labels?: Labels };
}

const SHORT_LIST = 8;

/** By a label's key, and then by its value. A key is indexed when it is first asked for. */
const indexesOf = memoize<readonly Labelled[], Map<string, Map<string | undefined, Labelled[]>>>(() => new Map());

/** The objects that have the rarest of some labels, or all of a short list. Those with every label are among these. */
export function candidatesFor<T extends Labelled>(objects: readonly T[], wanted: Labels): T[] {
  let rarest: readonly Labelled[] = objects;
  for (const [key, value] of Object.entries(wanted ?? {})) {
    if (rarest.length <= SHORT_LIST) break;
    const indexes = indexesOf(objects);
    const index =
      indexes.get(key) ?? groupBy<Labelled, string | undefined>(objects, ({ metadata }) => metadata.labels?.[key]);
    indexes.set(key, index);
    const having = index.get(value) ?? [];
    if (having.length < rarest.length) rarest = having;
  }
  return rarest as T[];
}
