// Small phrases that name objects and ports, with the right singular or plural.
import { listed, listedAsCode } from "../text";

/** "mirror `a`", or "mirrors `a` and `b`". */
export function named(noun: string, names: readonly string[], most?: number): string {
  return `${noun}${names.length === 1 ? "" : "s"} ${listedAsCode(names, most)}`;
}

/** "port 80", or "ports 80 and 443". */
export function portList(ports: readonly (string | number)[], most?: number): string {
  return `${ports.length === 1 ? "port" : "ports"} ${listed(ports, most)}`;
}

/** The words that agree in number with a list. */
export function agreeing(items: readonly unknown[], one: string, several: string): string {
  return items.length === 1 ? one : several;
}

/** For a phrase that starts a sentence. A name that is set as code keeps its case. */
export function capitalized(phrase: string): string {
  return `${phrase.charAt(0).toUpperCase()}${phrase.slice(1)}`;
}
