// An Event's message is prose, which no allow-list can describe. Whatever has the shape of a secret is masked.
import { MASKED } from "../model/container-words";

export const LONGEST_MESSAGE = 400;
/** Bounds the work of matching. */
const LONGEST_READ = 2000;

const SECRET_NAME = String.raw`(?:token|passw(?:or)?d|passphrase|pwd|secret|credentials?|key|auth|authorization|cookie)`;
const VALUE = String.raw`(?!${MASKED}[}\],])(?:\\?"[^"]*"?|'[^']*'?|\S+)`;

/** Each keeps its first group, and masks the rest of its match. */
const SECRET_SHAPES = [
  /()-----BEGIN [\s\S]*/g,
  /(:\/\/)[^\s/]*(?=@)/g,
  /(:\/\/[^\s?"]*\?)[^\s"]+/g,
  /(\b(?:Bearer|Basic) )\S+/gi,
  new RegExp(String.raw`(${SECRET_NAME}\\?["']?(?:\s?=|:)\s?)${VALUE}`, "gi"),
  new RegExp(String.raw`((?:^|[\s"'\[])--?[\w-]{0,40}${SECRET_NAME} )${VALUE}`, "gi"),
  /()\beyJ[\w.-]{10,}/g,
];

/** Names are short runs between hyphens, and reasons have no digits. */
function withoutRandomRuns(message: string): string {
  return message
    .replace(/[\w+/=-]{24,}/g, (run) => (/[A-Z]/.test(run) && /[a-z]/.test(run) && /\d/.test(run) ? MASKED : run))
    .replace(/[a-z\d]{20,}/gi, (run) => (/\d/.test(run) ? MASKED : run));
}

/** Drops the word that the cut falls in, since half a secret no longer looks like one. */
function cut(message: string, length: number): string {
  if (message.length <= length) return message;
  return `${message.slice(0, message.lastIndexOf(" ", length - 2) + 1)}…`;
}

export function maskMessage(message: string): string {
  const masked = SECRET_SHAPES.reduce(
    (rest, shape) => rest.replace(shape, (_match, kept: string) => kept + MASKED),
    cut(message, LONGEST_READ),
  );
  return cut(withoutRandomRuns(masked), LONGEST_MESSAGE);
}
