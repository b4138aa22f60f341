import type { Report } from "../model/report";
import { matchesOf, type Match } from "../naming/matches";
import { parsePastedName } from "../naming/pasted-name";

/** Whether a text, already in lower case, holds every word that was typed. */
export function matcherOf(typed = ""): (text: string) => boolean {
  const words = typed.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}

/** What was typed may be a DNS name, a URL or an address, whose words no text holds. */
export function namedBy(report: Report, typed = ""): Match[] {
  const pasted = parsePastedName(typed);
  return pasted ? matchesOf(report, pasted).filter(({ problem }) => !problem) : [];
}
