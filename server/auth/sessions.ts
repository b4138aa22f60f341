import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { Throttle } from "./throttle";
import type { Token, TokenSource } from "./token";

const FORM = /^(\d{1,15})\.([\w-]{22})\.([\w-]{43})$/;
const MOST_REMEMBERED = 10_000;
const MOST_FORGERIES = 100;

function signatureOf(token: Token, issuedAt: string, id: string): string {
  return createHmac("sha256", token.sessionKey).update(`${issuedAt}.${id}`).digest("base64url");
}

function remember(sessions: Set<string>, session: string): void {
  sessions.add(session);
  const [oldest = ""] = sessions;
  if (sessions.size > MOST_REMEMBERED) sessions.delete(oldest);
}

/** A session is its cookie's value: a time, a random id and their signature. Any process with the token can check it. */
export class Sessions {
  private readonly seen = new Set<string>();
  private readonly signedOut = new Set<string>();
  private readonly forgeries = new Throttle(MOST_FORGERIES);

  constructor(
    private readonly token: TokenSource,
    readonly lifeSeconds: number,
  ) {}

  begin(token: Token): string {
    const [issuedAt, id] = [String(Date.now()), randomBytes(16).toString("base64url")];
    const session = `${issuedAt}.${id}.${signatureOf(token, issuedAt, id)}`;
    remember(this.seen, session);
    return session;
  }

  end(session: string): void {
    remember(this.signedOut, session);
  }

  /** A cookie can be made from a guessed token, so one that was not seen before is throttled as a guess. */
  accepts(session: string, client: string): boolean {
    if (this.seen.has(session)) return this.isValid(session);
    if (this.forgeries.waitSeconds(client) > 0) return false;
    const isValid = this.isValid(session);
    if (isValid) remember(this.seen, session);
    else this.forgeries.countFailure(client);
    return isValid;
  }

  isValid(session: string): boolean {
    const [, issuedAt, id, signature] = FORM.exec(session) ?? [];
    const token = this.token();
    if (!token || !issuedAt || !id || !signature) return false;
    return (
      timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(token, issuedAt, id))) &&
      Date.now() < Number(issuedAt) + this.lifeSeconds * 1000 &&
      !this.signedOut.has(session)
    );
  }
}
