let last = { wall: Date.now(), steady: performance.now() };
let setBackMs = 0;

/** The wall clock without its steps back, for ages. The monotonic clock alone would stand still in a sleep. */
export function steadyNow(): number {
  const now = { wall: Date.now(), steady: performance.now() };
  const lag = now.steady - last.steady - (now.wall - last.wall);
  if (lag > 1000) setBackMs += lag;
  last = now;
  return now.wall + setBackMs;
}
