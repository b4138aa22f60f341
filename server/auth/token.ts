import { createHash, scryptSync, timingSafeEqual } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { errorCode, errorMessage, InputError } from "../input-error";

export const TOKEN_VARIABLE = "MIRRORPATH_TOKEN";
export const MAKE_ONE = "Make one with: openssl rand -hex 32";
const SHORTEST = 16;
const LONGEST = 1024;
const REREAD_MS = 1000;

function digestOf(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/** The shared secret. Only what is derived from it is kept. */
export class Token {
  /** Signs sessions. It is slow to derive, so that a stolen cookie is a poor way to try tokens. */
  readonly sessionKey: Buffer;
  private readonly digest: Buffer;

  constructor(secret: string) {
    this.digest = digestOf(secret);
    this.sessionKey = scryptSync(secret, "mirrorpath session 1", 32);
  }

  /** Digests are compared, so that the time taken tells nothing of the token's length either. */
  matches(offered: string): boolean {
    return timingSafeEqual(this.digest, digestOf(offered));
  }
}

/** The token in force. While there is none, nobody is let in by one. */
export type TokenSource = () => Token | undefined;

function checkedSecret(text: string, place: string): string {
  const secret = text.trim();
  if (secret === "") throw new InputError(`${place} holds no token. ${MAKE_ONE}`);
  if (!/^[!-~]+$/.test(secret))
    throw new InputError(`The token in ${place} must be one word of ASCII, to fit in a header. ${MAKE_ONE}`);
  if (secret.length < SHORTEST || secret.length > LONGEST)
    throw new InputError(`The token in ${place} must have ${SHORTEST} to ${LONGEST} characters. ${MAKE_ONE}`);
  return secret;
}

function secretIn(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error(`it is not a regular file. Name one, or set ${TOKEN_VARIABLE}`);
    if (stats.size > 4 * LONGEST) throw new Error("it is too large to be a token");
    return checkedSecret(readFileSync(path, "utf8"), path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const cause = errorCode(error) === "ENOENT" ? "there is no such file" : errorMessage(error);
    throw new InputError(`Cannot read the token file ${path}: ${cause}.`);
  }
}

export function fixedToken(text: string): TokenSource {
  const token = new Token(checkedSecret(text, TOKEN_VARIABLE));
  return () => token;
}

/** The file is read again rather than watched: a mounted Secret changes by a swap of links, which a watch misses. */
export function tokenInFile(path: string, warn: (message: string) => void): TokenSource {
  let token: Token | undefined = new Token(secretIn(path));
  let readAt = performance.now();
  return () => {
    if (performance.now() - readAt < REREAD_MS) return token;
    readAt = performance.now();
    try {
      const secret = secretIn(path);
      if (token?.matches(secret)) return token;
      token = new Token(secret);
      warn(`The token in ${path} has changed. Sessions of any other token have ended.`);
    } catch (error) {
      if (token) warn(`No token is accepted until this is fixed. ${errorMessage(error)}`);
      token = undefined;
    }
    return token;
  };
}
