import { LogOut } from "lucide-react";
import { useSyncExternalStore, type ReactNode } from "react";

const neverChanges = (): (() => void) => () => undefined;

/** Only a viewer who signed in with the token has a session to end. The root layout says how this one got in. */
export function SignOut(): ReactNode {
  const hasSession = useSyncExternalStore(
    neverChanges,
    () => document.documentElement.dataset.admittedBy === "session",
    () => false,
  );
  if (!hasSession) return null;
  return (
    <form method="post" action="/sign-out" className="flex">
      <button aria-label="Sign out" title="Sign out" className="button">
        <LogOut aria-hidden size={15} />
      </button>
    </form>
  );
}
