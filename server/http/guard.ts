import type { IncomingMessage } from "node:http";
import { isLoopback } from "@/lib/net/ip";
import { hostOfHeader } from "@/lib/net/url";
import { PROBE_NOW_HEADER, PROBE_NOW_ROUTE } from "@/lib/evidence/on-demand";
import { SIGN_IN_ROUTE, SIGN_OUT_ROUTE } from "../auth/routes";

export const METRICS_ROUTE = "/metrics";

/** Only these very spellings: whatever else might be read as one of them is checked like any other route. */
export function isHealthRoute(url: string | undefined): boolean {
  return url === "/healthz" || url === "/readyz";
}

export function pathOf(url = ""): string {
  return url.split("?")[0] ?? "";
}

/** Nothing loads from, or is sent to, another host. A picture of a path and the sign-in page hold data: URLs. */
export function contentSecurityPolicy(nonce: string, isDevBuild = false): string {
  // In development React needs eval for its stack traces, and Next.js's error overlay has inline styles.
  return [
    "default-src 'none'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${isDevBuild ? " 'unsafe-eval'" : ""}`,
    `style-src 'self' ${isDevBuild ? "'unsafe-inline'" : `'nonce-${nonce}'`}`,
    "img-src 'self' data:",
    "font-src 'self' data:",
    "connect-src 'self'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}

export const SECURITY_HEADERS = {
  "X-Content-Type-Options": "nosniff",
  "X-Frame-Options": "DENY",
  "Cross-Origin-Resource-Policy": "same-origin",
  // With no-referrer, a browser would not name the origin of our own forms.
  "Referrer-Policy": "same-origin",
};

function isDecodable(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

/** Over plain HTTP a browser sends only Origin. A request with neither header is not a browser's. */
function isFromOwnOrigin({ "sec-fetch-site": site, origin, host }: IncomingMessage["headers"]): boolean {
  if (site !== undefined) return site === "same-origin";
  return origin === undefined || (URL.canParse(origin) && new URL(origin).host === host?.toLowerCase());
}

function isFromOwnPage(headers: IncomingMessage["headers"]): boolean {
  return PROBE_NOW_HEADER in headers && (headers["sec-fetch-site"] ?? "same-origin") === "same-origin";
}

/**
 * Why a request is rejected, if it is. Checking Host stops a web page from reading the dashboard through a
 * name of its own that it points at this machine.
 */
export function refusal(
  { method, url = "", headers }: Pick<IncomingMessage, "method" | "url" | "headers">,
  allowedHosts: string[],
): { status: number; text: string } | undefined {
  const path = pathOf(url);
  if (method === "POST" && [SIGN_IN_ROUTE, SIGN_OUT_ROUTE].includes(path)) {
    if (!isFromOwnOrigin(headers)) return { status: 403, text: "Sign in and out on the dashboard's own pages." };
  } else if (method === "POST" && path === PROBE_NOW_ROUTE) {
    if (!isFromOwnPage(headers))
      return { status: 403, text: "Probes can be asked for only from the dashboard's own pages." };
  } else if (method !== "GET" && method !== "HEAD") return { status: 405, text: "The dashboard is read-only." };
  if (!isDecodable(path)) return { status: 400, text: "The path has a broken percent-escape." };
  if (isHealthRoute(url)) return undefined;
  const host = hostOfHeader(headers.host);
  if (isLoopback(host) || allowedHosts.includes(host)) return undefined;
  return {
    status: 403,
    text: "This host name is not allowed. If it is yours, start mirrorpath with --allow-host NAME.",
  };
}
