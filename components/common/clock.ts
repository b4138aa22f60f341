/** History spans hours at most, so the time of day is enough. */
export function clockTime(time: number): string {
  return new Date(time).toLocaleTimeString(undefined, { hourCycle: "h23" });
}
