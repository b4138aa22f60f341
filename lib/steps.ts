/** Long work that can pause at each `yield`, so that a server answers requests meanwhile. */
export type Steps<Result> = Generator<void, Result, void>;

/** Runs the work to its end, with no pause. */
export function finished<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** As `items.map(each)`, with a pause after every so many. */
export function* mapInSteps<T, Result>(items: readonly T[], each: (item: T) => Result, perStep = 1): Steps<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += perStep) {
    results.push(...items.slice(start, start + perStep).map(each));
    yield;
  }
  return results;
}
