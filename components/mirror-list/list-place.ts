// Back from a mirror leads to the same rows. The browser cannot do that: the list scrolls by itself, and arrives late.
import type { VirtualItem } from "@tanstack/react-virtual";

export interface ListPlace {
  url: string;
  /** Of the list in the window. */
  top: number;
  /** Within the list. */
  offset: number;
  rows: VirtualItem[];
}

let left: ListPlace | undefined;
let isReturning = false;

function currentUrl(): string {
  return location.pathname + location.search;
}

function noteReturn(): void {
  isReturning = left?.url === currentUrl();
}

export function rememberPlace(place: Omit<ListPlace, "url">): void {
  left = { ...place, url: currentUrl() };
  isReturning = false;
  addEventListener("popstate", noteReturn);
}

export function placeReturnedTo(): ListPlace | undefined {
  return isReturning && left?.url === currentUrl() ? left : undefined;
}

export function forgetReturn(): void {
  isReturning = false;
}
