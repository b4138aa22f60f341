export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** "a, b and c", cut short with "and 4 more" when the list is long. */
export function listed(items: readonly (string | number)[], most = 4): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${String(shown.at(-1))}`;
}

/** Sets a name, flag or value as code within a sentence. Pages and Markdown draw it so, and a terminal shows the backticks. */
export function asCode(text: string | number): string {
  // A backtick inside would end it early, and turn the rest of the sentence inside out.
  return text === "" ? '""' : `\`${String(text).replaceAll("`", "'")}\``;
}

/** As `listed`, with each item set as code. */
export function listedAsCode(items: readonly (string | number)[], most?: number): string {
  return listed(items.map(asCode), most);
}

export function sentenceParts(sentence: string): { text: string; isCode: boolean }[] {
  return sentence
    .split(/`([^`]+)`/)
    .map((text, index) => ({ text, isCode: index % 2 === 1 }))
    .filter(({ text }) => text !== "");
}

/** For a place that cannot draw code, such as a tooltip or a picture's caption. */
export function plainSentence(sentence: string): string {
  return sentenceParts(sentence)
    .map(({ text }) => text)
    .join("");
}

/** Spells out control and text-direction characters, which would otherwise act on a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 90) return `${seconds} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
}

export function utcTime(time: number): string {
  return new Date(time).toISOString().replace(/T(.{8}).*/, " $1 UTC");
}

export function percent(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`;
}
