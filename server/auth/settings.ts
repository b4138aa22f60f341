// Turns the flags into settings, and refuses at the start whatever would leave the dashboard open by mistake.
import ipaddr from "ipaddr.js";
import { isIp, isLoopback } from "@/lib/net/ip";
import { InputError } from "../input-error";
import { fixedToken, MAKE_ONE, TOKEN_VARIABLE, tokenInFile, type TokenSource } from "./token";

export const SESSION_HOURS = 12;
/** These arrive whether or not anyone has signed in. */
const NO_IDENTITY =
  /^(host|accept(-.*)?|user-agent|connection|cookie|origin|referer|via|forwarded|x-real-ip|x-request-id|x-forwarded-(for|host|port|proto))$/;

export interface AuthOptions {
  auth: "none" | "token" | "proxy";
  host: string;
  allowUnauthenticated?: boolean;
  tokenFile?: string;
  trustedProxy: string[];
  identityHeader?: string;
  sessionHours?: number;
}

export interface AuthSettings {
  mode: AuthOptions["auth"];
  token: TokenSource;
  /** As CIDRs. */
  proxies: string[];
  /** In lower case. */
  identityHeader: string | undefined;
  sessionSeconds: number;
}

function networkOf(text: string): string {
  const [address = "", bits] = text.split("/");
  if (!isIp(address) || (bits !== undefined && !ipaddr.isValidCIDR(text)))
    throw new InputError(`--trusted-proxy needs an address or a CIDR such as 10.42.0.0/16, and "${text}" is neither.`);
  // Peers are compared as IPv4 where they can be, so a range written as ::ffff:10.0.0.0/104 must be too.
  const ip = ipaddr.process(address);
  const width = ip.kind() === "ipv4" ? 32 : 128;
  const prefix = bits === undefined ? width : Number(bits) - (address.includes(":") ? 128 - width : 0);
  if (prefix <= 0)
    throw new InputError(`--trusted-proxy ${text} would trust everyone. Give the addresses that the proxy calls from.`);
  return `${ip.toString()}/${prefix}`;
}

function headerOf(name: string): string {
  if (!/^[\w-]+$/.test(name))
    throw new InputError("--identity-header needs just a header's name, such as X-Forwarded-User.");
  if (NO_IDENTITY.test(name.toLowerCase()))
    throw new InputError(`${name} is sent for anyone. Give --identity-header the header that names who signed in.`);
  return name.toLowerCase();
}

function checkFlags(options: AuthOptions): void {
  const { auth, host, allowUnauthenticated, tokenFile, trustedProxy, identityHeader, sessionHours } = options;
  const uses: [flag: string, isGiven: boolean, modes: string[]][] = [
    ["--token-file", tokenFile !== undefined, ["token", "proxy"]],
    ["--trusted-proxy", trustedProxy.length > 0, ["token", "proxy"]],
    ["--identity-header", identityHeader !== undefined, ["proxy"]],
    ["--session-hours", sessionHours !== undefined, ["token"]],
    ["--allow-unauthenticated", allowUnauthenticated === true, ["none"]],
  ];
  for (const [flag, isGiven, modes] of uses) {
    if (isGiven && !modes.includes(auth))
      throw new InputError(
        `${flag} does nothing with --auth ${auth}. Leave it out, or use --auth ${modes.join(" or ")}.`,
      );
  }
  if (auth === "none" && !isLoopback(host) && !allowUnauthenticated) {
    throw new InputError(
      `--host ${host} would show your clusters to anyone who can reach it. Add --auth token or --auth proxy, stay on 127.0.0.1, or pass --allow-unauthenticated.`,
    );
  }
  if (auth === "proxy" && trustedProxy.length === 0)
    throw new InputError("--auth proxy needs --trusted-proxy, with the addresses that the proxy calls from.");
  if (auth === "proxy" && identityHeader === undefined)
    throw new InputError("--auth proxy needs --identity-header, such as X-Forwarded-User for oauth2-proxy.");
}

function tokenOf({ auth, tokenFile }: AuthOptions, variable: string, warn: (message: string) => void): TokenSource {
  if (tokenFile !== undefined) return tokenInFile(tokenFile, warn);
  if (variable && auth !== "none") return fixedToken(variable);
  if (variable) warn(`${TOKEN_VARIABLE} is set, but nobody is asked for it without --auth token.`);
  if (auth === "token")
    throw new InputError(`--auth token needs a token, in ${TOKEN_VARIABLE} or in a --token-file. ${MAKE_ONE}`);
  return () => undefined;
}

/** Takes the token out of the environment, which credential plugins would inherit. */
export function authSettings(
  options: AuthOptions,
  env: Record<string, string | undefined>,
  warn: (message: string) => void,
): AuthSettings {
  const variable = env[TOKEN_VARIABLE] ?? "";
  Reflect.deleteProperty(env, TOKEN_VARIABLE);
  checkFlags(options);
  return {
    mode: options.auth,
    proxies: options.trustedProxy.map(networkOf),
    identityHeader: options.identityHeader === undefined ? undefined : headerOf(options.identityHeader),
    token: tokenOf(options, variable, warn),
    sessionSeconds: (options.sessionHours ?? SESSION_HOURS) * 3600,
  };
}
