export const SIGN_IN_ROUTE = "/sign-in";
export const SIGN_OUT_ROUTE = "/sign-out";

const ANY_ORIGIN = "http://mirrorpath.invalid";

export function signInUrl(next: string, hasEnded = false): string {
  const query = [...(hasEnded ? ["ended"] : []), ...(next === "/" ? [] : [`next=${encodeURIComponent(next)}`])];
  return query.length > 0 ? `${SIGN_IN_ROUTE}?${query.join("&")}` : SIGN_IN_ROUTE;
}

/** An open page adds this too, since a cookie that has expired is no longer sent. */
export function saysSessionEnded(url: string): boolean {
  return new URL(url, ANY_ORIGIN).searchParams.has("ended");
}

/** Where a sign-in URL leads on to: a path of this site, whatever its `next` says. */
export function destinationOf(url: string): string {
  const next = new URL(url, ANY_ORIGIN).searchParams.get("next") ?? "";
  if (!next.startsWith("/") || !URL.canParse(next, ANY_ORIGIN)) return "/";
  const { origin, pathname, search, hash } = new URL(next, ANY_ORIGIN);
  // Dot segments can leave two slashes in front, which a browser takes for a host.
  const isOwnPage = origin === ANY_ORIGIN && !pathname.startsWith("//");
  return isOwnPage && ![SIGN_IN_ROUTE, SIGN_OUT_ROUTE].includes(pathname) ? pathname + search + hash : "/";
}
