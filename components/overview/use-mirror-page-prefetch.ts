// A mirror is where nearly everyone goes from the overview, and its graph is the largest script.
import { useRouter } from "next/navigation";
import { useEffect } from "react";
import { mirrorUrl } from "../common/urls";

const SETTLED_AFTER_MS = 400;
/** All mirrors share their scripts. A real name could be from an opened file, which the server must not see. */
const ANY_MIRROR = mirrorUrl({ cluster: "-", namespace: "-", name: "-" });

export function useMirrorPagePrefetch(): void {
  const router = useRouter();
  useEffect(() => {
    const timer = setTimeout(() => {
      // The router fetches the route's scripts, and the import runs their modules.
      router.prefetch(ANY_MIRROR, { kind: "full" });
      import("../mirror/mirror-page").catch(() => undefined);
    }, SETTLED_AFTER_MS);
    return () => clearTimeout(timer);
  }, [router]);
}
