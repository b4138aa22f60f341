/** A browser opens six connections to a host for all its windows. Two are left for pages, and for windows that poll. */
const SLOTS = 4;

/** Runs a stream if this browser has room for another. Undefined if it has not. */
export async function withStreamSlot<Result>(stream: () => Promise<Result>): Promise<Result | undefined> {
  // Plain HTTP to another machine has no locks, and neither has a page that may store nothing.
  const locks = isSecureContext ? navigator.locks : undefined;
  if (!locks) return stream();
  for (let slot = 0; slot < SLOTS; slot++) {
    const result = await locks
      .request(`stream-${slot}`, { ifAvailable: true }, (lock) => (lock ? stream() : undefined))
      .catch(stream);
    if (result !== undefined) return result;
  }
  return undefined;
}
