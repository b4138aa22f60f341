import { parseCookie, stringifySetCookie } from "cookie";
import { plural } from "@/lib/text";
import { clientOf, isByHttps, isFromProxy, type RequestHead } from "./peer";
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
export class Authenticator {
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
  admit(request: RequestHead): Pass | Denial {
    if (this.settings.mode === "none") return { by: "nothing", holds: () => true };
    const session = this.sessionOf(request);
    if (session) return { by: "session", holds: () => this.sessions.isValid(session) };
    if (this.isVouchedFor(request)) {
      const endsAt = performance.now() + PROXY_PASS_MS;
      return { by: "proxy", holds: () => performance.now() < endsAt };
    }
    const [, bearer] = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? "") ?? [];
    if (bearer === undefined) return { status: 401, text: this.whatIsMissing(request) };
    const token = this.tryToken(request, bearer);
    return isDenial(token) ? token : { by: "bearer", holds: () => this.settings.token()?.matches(bearer) === true };
  }

  hasSessionCookie(request: RequestHead): boolean {
    return !!parseCookie(request.headers.cookie ?? "")[COOKIE];
  }

  signIn(request: RequestHead, offered: string): { setCookie: string } | Denial {
    const token = this.tryToken(request, offered);
    if (isDenial(token)) return token;
    return { setCookie: this.cookie(request, this.sessions.begin(token), this.sessions.lifeSeconds) };
  }

  signOut(request: RequestHead): { setCookie: string } {
    const session = this.sessionOf(request);
    if (session) this.sessions.end(session);
    return { setCookie: this.cookie(request, "", 0) };
  }

  /** A throttled client's token is not looked at: letting the right one in would tell a guesser which it is. */
  private tryToken(request: RequestHead, offered: string): Token | Denial {
    const client = clientOf(request, this.settings.proxies);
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

  private sessionOf(request: RequestHead): string | undefined {
    const session = this.hasSignIn ? parseCookie(request.headers.cookie ?? "")[COOKIE] : undefined;
    return session && this.sessions.accepts(session, clientOf(request, this.settings.proxies)) ? session : undefined;
  }

  private isVouchedFor(request: RequestHead): boolean {
    const { identityHeader, proxies } = this.settings;
    if (identityHeader === undefined || !isFromProxy(request, proxies)) return false;
    const identity = request.headers[identityHeader];
    // A header that was sent empty twice arrives as a comma.
    return typeof identity === "string" && /[^\s,]/.test(identity);
  }

  private whatIsMissing(request: RequestHead): string {
    if (this.hasSignIn) return "Sign in at /sign-in, or send the token as Authorization: Bearer.";
    return isFromProxy(request, this.settings.proxies)
      ? "The proxy did not say who you are. It has to set the header that --identity-header names."
      : `Open this dashboard through its sign-in proxy. This request came from ${request.socket.remoteAddress ?? "an address"}, which is not a --trusted-proxy.`;
  }

  private cookie(request: RequestHead, value: string, maxAge: number): string {
    const secure = isByHttps(request);
    return stringifySetCookie({ name: COOKIE, value, maxAge, path: "/", httpOnly: true, sameSite: "lax", secure });
  }
}
