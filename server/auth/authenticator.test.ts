import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Authenticator } from "./authenticator";
import { Sessions } from "./sessions";
import { authSettings } from "./settings";
import { Throttle } from "./throttle";
import { fixedToken } from "./token";

const TOKEN = "the-token-of-these-tests";
const HOUR = 3_600_000;

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date", "performance"] }));
afterEach(() => void vi.useRealTimers());

function authenticatorWith(options = {}, warn = () => undefined) {
  const flags = { auth: "token", host: "0.0.0.0", trustedProxy: [], ...options };
  return new Authenticator(authSettings(flags, { MIRRORPATH_TOKEN: TOKEN }, warn), warn);
}

const from = (remoteAddress, headers = {}) => ({ socket: { remoteAddress }, headers });
const sessionOf = (authenticator) => ({
  cookie: authenticator.signIn(from("192.0.2.200"), TOKEN).setCookie.split(";")[0],
});

function guessTenTimes(authenticator, caller) {
  for (let turn = 0; turn < 10; turn++) expect(authenticator.signIn(caller, `wrong-${turn}`).status).toBe(401);
}

test("a session ends on time, and with it the pass of an open stream", () => {
  const authenticator = authenticatorWith({ sessionHours: 2 });
  const caller = from("192.0.2.1", sessionOf(authenticator));
  const pass = authenticator.admit(caller);
  vi.advanceTimersByTime(2 * HOUR - 1);
  expect([pass.holds(), authenticator.admit(caller).by]).toEqual([true, "session"]);
  vi.advanceTimersByTime(1);
  expect([pass.holds(), authenticator.admit(caller).status]).toEqual([false, 401]);
});

test("signing out ends that session and no other", () => {
  const authenticator = authenticatorWith();
  const [ada, bob] = [1, 2].map(() => from("192.0.2.1", sessionOf(authenticator)));
  expect(authenticator.signOut(ada).setCookie).toMatch(/^mirrorpath_session=; Max-Age=0/);
  expect([authenticator.admit(ada).status, authenticator.admit(bob).by]).toEqual([401, "session"]);
});

test("a guesser waits a minute, earns nothing by others' successes, and is logged without its guesses", () => {
  const warnings = [];
  const authenticator = authenticatorWith({}, (message) => warnings.push(message));
  const caller = from("192.0.2.1");
  for (let turn = 0; turn < 10; turn++) {
    expect(authenticator.signIn(caller, TOKEN)).toHaveProperty("setCookie");
    authenticator.signIn(caller, "wrong-guess");
  }
  vi.advanceTimersByTime(59_000);
  expect(authenticator.signIn(caller, TOKEN)).toMatchObject({ status: 429, waitSeconds: 1 });
  expect(authenticator.signIn(caller, TOKEN)).toEqual(authenticator.signIn(caller, "wrong-guess"));
  vi.advanceTimersByTime(1000);
  expect(authenticator.signIn(caller, TOKEN)).toHaveProperty("setCookie");
  expect(warnings).toEqual(["Too many wrong tokens came from 192.0.2.1. It may try again within a minute."]);
});

test.each([
  ["192.0.2.1", "::ffff:192.0.2.1", 429],
  ["::ffff:192.0.2.1", "::ffff:192.0.2.2", undefined],
  ["2001:db8::1", "2001:db8::ffff:2", 429],
  ["2001:db8::1", "2001:db8:0:1::1", undefined],
])("after guesses from %s, %s is answered by %s", (guesser, other, status) => {
  const authenticator = authenticatorWith();
  guessTenTimes(authenticator, from(guesser));
  expect(authenticator.signIn(from(other), TOKEN).status).toBe(status);
});

test("behind trusted proxies a guesser is known by the address that they saw, whatever it claims", () => {
  const authenticator = authenticatorWith({ trustedProxy: ["10.0.0.0/24"] });
  const by = (forwarded) => from("10.0.0.1", { "x-forwarded-for": forwarded });
  guessTenTimes(authenticator, by("192.0.2.9, 192.0.2.1, 10.0.0.2"));
  expect(["192.0.2.8, 192.0.2.1", "192.0.2.9"].map((one) => authenticator.signIn(by(one), TOKEN).status)).toEqual([
    429,
    undefined,
  ]);
});

test("cookies are no way round the throttle, and forging them locks out no session that was seen", () => {
  const sessions = new Sessions(fixedToken(TOKEN), 3600);
  const madeFrom = (guess) => () => new Sessions(guess, 3600).begin(guess());
  const [right, wrong] = [TOKEN, "a-guess-at-the-token"].map((guess) => madeFrom(fixedToken(guess)));
  const known = right();
  expect(sessions.accepts(known, "ingress")).toBe(true);
  for (let turn = 0; turn < 100; turn++) expect(sessions.accepts(wrong(), "ingress")).toBe(false);
  expect([sessions.accepts(right(), "ingress"), sessions.accepts(known, "ingress")]).toEqual([false, true]);
});

test("clients beyond the throttle's bound share one allowance, and free nobody", () => {
  const throttle = new Throttle(2, 3);
  for (const client of ["a", "a", "b", "c", "d", "e"]) throttle.countFailure(client);
  expect(["a", "b", "f"].map((client) => throttle.waitSeconds(client))).toEqual([60, 0, 60]);
  vi.advanceTimersByTime(60_000);
  expect(["a", "f"].map((client) => throttle.waitSeconds(client))).toEqual([0, 0]);
});

test.each([
  ["10.42.0.0/16", "::ffff:10.42.1.7", "proxy"],
  ["::ffff:10.42.0.0/112", "10.42.1.7", "proxy"],
  ["10.42.1.7", "10.42.1.7", "proxy"],
  ["fd00::/64", "fd00::5", "proxy"],
  ["10.42.1.7", "10.42.1.8", undefined],
  ["10.42.0.0/16", "127.0.0.1", undefined],
  ["10.42.0.0/16", undefined, undefined],
])("with --trusted-proxy %s, an identity from %s is admitted by %s", (proxy, peer, by) => {
  const authenticator = authenticatorWith({ auth: "proxy", trustedProxy: [proxy], identityHeader: "X-User" });
  expect(authenticator.admit(from(peer, { "x-user": "ada" })).by).toBe(by);
});

test("a stream through a proxy has to pass it again, and a session counts for nothing there", () => {
  const authenticator = authenticatorWith({ auth: "proxy", trustedProxy: ["10.0.0.1"], identityHeader: "X-User" });
  const pass = authenticator.admit(from("10.0.0.1", { "x-user": "ada" }));
  expect(pass.holds()).toBe(true);
  vi.advanceTimersByTime(5 * 60_000);
  expect([pass.holds(), authenticator.admit(from("10.0.0.1", sessionOf(authenticatorWith()))).status]).toEqual([
    false,
    401,
  ]);
});
