import { unique } from "../collections";
import { shellQuote } from "./shell";

/** A quoted word is matched whole, so that nothing inside one is taken for a flag. */
const CONTEXT_OR_QUOTED = /--context ((?:'[^']*'|\\'|[^\s'])+)|'[^']*'|\\'/g;

/**
 * For a command of ours that names clusters where it should name contexts. Gives it with the contexts that are known,
 * and which of the clusters it names.
 */
export function withContexts(
  text: string,
  contexts: Map<string, string | undefined>,
): { command: string; used: string[] } {
  const used: string[] = [];
  const command = text.replace(CONTEXT_OR_QUOTED, (whole, word: string | undefined) => {
    const cluster = [...contexts.keys()].find((name) => shellQuote(name) === word);
    if (cluster === undefined) return whole;
    used.push(cluster);
    return `--context ${shellQuote(contexts.get(cluster) ?? cluster)}`;
  });
  return { command, used: unique(used) };
}
