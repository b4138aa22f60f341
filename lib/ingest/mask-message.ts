// Masks whatever has the shape of a secret in prose. It is a second line of defence: no list of shapes is complete.
import { MASKED } from "../model/container-words";

export const LONGEST_MESSAGE = 400;
/** Bounds the work of matching. */
export const LONGEST_READ = 2000;

const SECRET_NAME = String.raw`(?:token|passw(?:or)?d|passphrase|pwd|secret|credentials?|key|auth|authorization|cookie)`;
const VALUE = String.raw`(?!${MASKED}[}\],])(?:\\?"[^"]*"?|'[^']*'?|\S+)`;

/** Each keeps its first group, and masks the rest of its match. */
const TOKEN_SHAPES = [
  /()-----BEGIN [\s\S]*/g,
  /(:\/\/)[^\s/]*(?=@)/g,
  /(\b(?:Bearer|Basic) )\S+/gi,
  /()\b(?:eyJ|k8s-aws-v1\.|ya29\.)[\w.-]{10,}/g,
];
/** A bare `token:` is not masked, because messages such as "cannot get token: timed out" give their cause after it. */
const NAMED_TOKENS = [
  /((?:token|secret|passw(?:or)?d)(?:=|"\s?:\s?)|(?:[_-]token|secret|passw(?:or)?d):\s?)\S+/gi,
  /(\bAuthorization:\s?).+/g,
];
const SECRET_SHAPES = [
  ...TOKEN_SHAPES,
  /(:\/\/[^\s?"]*\?)[^\s"]+/g,
  new RegExp(String.raw`(${SECRET_NAME}\\?["']?(?:\s?=|:)\s?)${VALUE}`, "gi"),
  new RegExp(String.raw`((?:^|[\s"'\[])--?[\w-]{0,40}${SECRET_NAME} )${VALUE}`, "gi"),
];

function without(shapes: RegExp[], message: string): string {
  return shapes.reduce((rest, shape) => rest.replace(shape, (_match, kept: string) => kept + MASKED), message);
}

/** For a line that a person must be able to act on: a sign-in URL keeps its query, and a device code stays. */
export function withoutTokens(line: string): string {
  if (/^\s*\S{16,}\s*$/.test(line) && !line.includes("://")) return MASKED;
  return without([...TOKEN_SHAPES, ...NAMED_TOKENS], line).replace(/\S+/g, (word) =>
    word.includes("://") ? word : withoutRandomRuns(word),
  );
}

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
  const masked = without(SECRET_SHAPES, cut(message, LONGEST_READ));
  return cut(withoutRandomRuns(masked), LONGEST_MESSAGE);
}
