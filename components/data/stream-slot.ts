/** A browser opens six connections to a host for all its windows. Two are left for pages, and for windows that poll. */
const PLACES = 4;

/** Runs a stream if this browser has room for another. Undefined if it has not. */
export async function withStreamPlace<Result>(stream: () => Promise<Result>): Promise<Result | undefined> {
  // Plain HTTP to another machine has no locks, and neither has a page that may store nothing.
  const locks = isSecureContext ? navigator.locks : undefined;
  if (!locks) return stream();
  for (let place = 0; place < PLACES; place++) {
    const result = await locks
      .request(`stream-${place}`, { ifAvailable: true }, (lock) => (lock ? stream() : undefined))
      .catch(stream);
    if (result !== undefined) return result;
  }
  return undefined;
}
