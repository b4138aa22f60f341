// Rules that choose a route by the TLS server name, which callers set to the gateway's identity.
import type { LinkEnds } from "../dial/dial";

export function matchesName(pattern: string, name: string): boolean {
  const [wanted, given] = [pattern.toLowerCase(), name.toLowerCase()];
  return wanted === "*" || wanted === given || (wanted.startsWith("*.") && given.endsWith(wanted.slice(1)));
}

/** With no identity in the Link there is nothing to hold against a rule. */
export function allowsCallers({ link }: LinkEnds, patterns: readonly string[]): boolean {
  const identity = link.spec.gatewayIdentity;
  return !identity || patterns.length === 0 || patterns.some((pattern) => matchesName(pattern, identity));
}

export const WRONG_NAME = "routes by a server name that is not the gateway's identity";
