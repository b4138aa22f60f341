import { parseCookie, stringifySetCookie } from "cookie";
import { plural } from "@/lib/text";
import { clientOf, isByHttps, isFromProxy, type Caller } from "./peer";
import { Sessions } from "./sessions";
import type { AuthSettings } from "./settings";
import { Throttle } from "./throttle";
import type { Token } from "./token";

const COOKIE = "mirrorpath_session";
const MOST_WRONG_TOKENS = 10;
/** Only the proxy knows when its session ends, so a stream has to pass it again this often. */
const PROXY_PASS_MS = 5 * 60_000;

export interface Pass {
  by: "nothing" | "session" | "bearer" | "proxy";
  /** Asked again for as long as an answer is open. */
  holds: () => boolean;
}

export interface Denial {
  status: 401 | 429;
  text: string;
  waitSeconds?: number;
}

export function isDenial(outcome: object): outcome is Denial {
  return "status" in outcome;
}

/** Decides who may look. */
export class Gate {
  private readonly sessions: Sessions;
  private readonly wrongTokens = new Throttle(MOST_WRONG_TOKENS);

  constructor(
    private readonly settings: AuthSettings,
    private readonly warn: (message: string) => void,
  ) {
    this.sessions = new Sessions(settings.token, settings.sessionSeconds);
  }

  get hasSignIn(): boolean {
    return this.settings.mode === "token";
  }

  /** A session or an identity comes first: it is not throttled, and a proxy may pass on a bearer token of its own. */
  admit(caller: Caller): Pass | Denial {
    if (this.settings.mode === "none") return { by: "nothing", holds: () => true };
    const session = this.sessionOf(caller);
    if (session) return { by: "session", holds: () => this.sessions.isValid(session) };
    if (this.isVouchedFor(caller)) {
      const endsAt = performance.now() + PROXY_PASS_MS;
      return { by: "proxy", holds: () => performance.now() < endsAt };
    }
    const [, bearer] = /^Bearer +(.+)$/i.exec(caller.headers.authorization ?? "") ?? [];
    if (bearer === undefined) return { status: 401, text: this.whatIsMissing(caller) };
    const token = this.tryToken(caller, bearer);
    return isDenial(token) ? token : { by: "bearer", holds: () => this.settings.token()?.matches(bearer) === true };
  }

  signIn(caller: Caller, offered: string): { setCookie: string } | Denial {
    const token = this.tryToken(caller, offered);
    if (isDenial(token)) return token;
    return { setCookie: this.cookie(caller, this.sessions.begin(token), this.sessions.lifeSeconds) };
  }

  signOut(caller: Caller): { setCookie: string } {
    const session = this.sessionOf(caller);
    if (session) this.sessions.end(session);
    return { setCookie: this.cookie(caller, "", 0) };
  }

  /** A throttled client's token is not looked at: letting the right one in would tell a guesser which it is. */
  private tryToken(caller: Caller, offered: string): Token | Denial {
    const client = clientOf(caller, this.settings.proxies);
    const waitSeconds = this.wrongTokens.waitSeconds(client);
    if (waitSeconds > 0) {
      const text = `Too many wrong tokens came from this address. Try again in ${plural(waitSeconds, "second")}.`;
      return { status: 429, text, waitSeconds };
    }
    const token = this.settings.token();
    if (token?.matches(offered)) return token;
    this.wrongTokens.countFailure(client);
    if (this.wrongTokens.waitSeconds(client) > 0)
      this.warn(`Too many wrong tokens came from ${client}. It may try again within a minute.`);
    return { status: 401, text: "That is not the token." };
  }

  private sessionOf(caller: Caller): string | undefined {
    const session = this.hasSignIn ? parseCookie(caller.headers.cookie ?? "")[COOKIE] : undefined;
    return session && this.sessions.accepts(session, clientOf(caller, this.settings.proxies)) ? session : undefined;
  }

  private isVouchedFor(caller: Caller): boolean {
    const { identityHeader, proxies } = this.settings;
    if (identityHeader === undefined || !isFromProxy(caller, proxies)) return false;
    const identity = caller.headers[identityHeader];
    // A header that was sent empty twice arrives as a comma.
    return typeof identity === "string" && /[^\s,]/.test(identity);
  }

  private whatIsMissing(caller: Caller): string {
    if (this.hasSignIn) return "Sign in at /sign-in, or send the token as Authorization: Bearer.";
    return isFromProxy(caller, this.settings.proxies)
      ? "The proxy did not say who you are. It has to set the header that --identity-header names."
      : `Open this dashboard through its sign-in proxy. This request came from ${caller.socket.remoteAddress ?? "an address"}, which is not a --trusted-proxy.`;
  }

  private cookie(caller: Caller, value: string, maxAge: number): string {
    const secure = isByHttps(caller);
    return stringifySetCookie({ name: COOKIE, value, maxAge, path: "/", httpOnly: true, sameSite: "lax", secure });
  }
}
