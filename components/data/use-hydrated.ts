import { useSyncExternalStore } from "react";

const neverChanges = (): (() => void) => () => undefined;

/**
 * False in the server's HTML and while React takes it over. Until then a component must not use the viewer's clock or
 * time zone, nor a `style` attribute, which the content security policy refuses in HTML.
 */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    neverChanges,
    () => true,
    () => false,
  );
}
