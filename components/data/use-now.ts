import { useSyncExternalStore } from "react";

function everySecond(onTick: () => void): () => void {
  const timer = setInterval(onTick, 1000);
  return () => clearInterval(timer);
}

export function useNow(clock: () => number = Date.now): number {
  return useSyncExternalStore(
    everySecond,
    () => Math.floor(clock() / 1000) * 1000,
    () => 0,
  );
}
