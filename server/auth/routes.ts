export const SIGN_IN_ROUTE = "/sign-in";
export const SIGN_OUT_ROUTE = "/sign-out";

const ANY_ORIGIN = "http://mirrorpath.invalid";

export function signInUrl(next: string): string {
  return next === "/" ? SIGN_IN_ROUTE : `${SIGN_IN_ROUTE}?next=${encodeURIComponent(next)}`;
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
