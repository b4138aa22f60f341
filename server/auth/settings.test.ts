import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { authSettings } from "./settings";

const TOKEN = "hunter2-hunter2-hunter2";
const PROXY = { auth: "proxy", trustedProxy: ["10.0.0.0/8"], identityHeader: "X-User" };
const folder = mkdtempSync(join(tmpdir(), "mirrorpath-"));
afterAll(() => rmSync(folder, { recursive: true }));

function fileWith(content) {
  const path = join(mkdtempSync(join(folder, "token-")), "token");
  writeFileSync(path, content);
  return path;
}

function settingsOf(options, env = {}, warn = () => undefined) {
  return authSettings({ auth: "token", host: "0.0.0.0", trustedProxy: [], ...options }, env, warn);
}

test.each([
  ["no token", {}, /needs a token/],
  ["a missing file", { tokenFile: join(folder, "none") }, /no such file/],
  ["a folder", { tokenFile: folder }, /not a regular file/],
  ["an empty file", { tokenFile: fileWith("\n") }, /holds no token/],
  ["a short token", { tokenFile: fileWith("hunter2") }, /16 to 1024/],
  ["two lines", { tokenFile: fileWith(`${TOKEN}\n${TOKEN}`) }, /one word of ASCII/],
  ["UTF-16", { tokenFile: fileWith(Buffer.from(TOKEN, "utf16le")) }, /one word of ASCII/],
  ["a large file", { tokenFile: fileWith(TOKEN.repeat(1000)) }, /too large/],
  ["a token file without --auth", { auth: "none", tokenFile: "x" }, /--token-file does nothing with --auth none/],
  ["an identity header with a token", { identityHeader: "X-User" }, /use --auth proxy/],
  ["a proxy without addresses", { ...PROXY, trustedProxy: [] }, /needs --trusted-proxy/],
  ["a proxy without a header", { ...PROXY, identityHeader: undefined }, /needs --identity-header/],
  ["a proxy by name", { ...PROXY, trustedProxy: ["proxy.example"] }, /is neither/],
  ["a prefix that is too long", { ...PROXY, trustedProxy: ["10.0.0.0/33"] }, /is neither/],
  ["all of IPv4", { ...PROXY, trustedProxy: ["0.0.0.0/0"] }, /trust everyone/],
  ["all of IPv4, mapped", { ...PROXY, trustedProxy: ["::ffff:0:0/96"] }, /trust everyone/],
  ["a header with a value", { ...PROXY, identityHeader: "X-User: ada" }, /just a header's name/],
  ["a header that everyone has", { ...PROXY, identityHeader: "X-Forwarded-For" }, /sent for anyone/],
])("%s stops the start", (_, options, cause) => {
  expect(() => settingsOf(options)).toThrow(cause);
  expect(() => settingsOf(options)).not.toThrow(/hunter2/);
});

test("a file outranks the variable, which no credential plugin inherits", () => {
  const env = { MIRRORPATH_TOKEN: "a-token-in-the-environment" };
  const { token } = settingsOf({ tokenFile: fileWith(`\uFEFF${TOKEN}\r\n`) }, env);
  expect([token().matches(TOKEN), token().matches("a-token-in-the-environment"), env]).toEqual([true, false, {}]);
});

test("a token that nobody is asked for gets a warning", () => {
  const warn = vi.fn();
  settingsOf({ auth: "none", host: "127.0.0.1" }, { MIRRORPATH_TOKEN: TOKEN }, warn);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("without --auth token")]]);
});

test("a file that goes bad is reported once, without its content, and accepts nothing until it is mended", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const [tokenFile, warn] = [fileWith(TOKEN), vi.fn()];
  const { token } = settingsOf({ tokenFile }, {}, warn);
  const after = (content) => {
    writeFileSync(tokenFile, content);
    vi.advanceTimersByTime(1000);
    return token()?.matches(content);
  };
  expect([TOKEN, "hunter2", "hunter2", `${TOKEN}-2`].map(after)).toEqual([true, undefined, undefined, true]);
  expect(warn.mock.calls.join("\n")).toMatch(/^No token is accepted.*\n.*has changed.*$/);
  expect(warn.mock.calls.join()).not.toContain("hunter2");
});
