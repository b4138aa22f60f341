import type { ReactNode } from "react";
import type { MapNode } from "@/lib/views/traffic-map";
import { PageLink } from "../common/page-link";
import { mirrorUrl } from "../common/urls";
import { showMirrors } from "../mirror-list/show-mirrors";

const LINK = "text-link pointer-events-auto max-w-full truncate text-left align-bottom font-medium hover:underline";

/** A mirror leads to its page, and a namespace to its mirrors in the list. */
export function NodeLink({ node: { title, column, mirror, namespace } }: { node: MapNode }): ReactNode {
  if (mirror) {
    return (
      <PageLink to={mirrorUrl(mirror)} title={title} className={LINK}>
        {title}
      </PageLink>
    );
  }
  return column === "mirror" && namespace !== undefined ? (
    <button type="button" title={title} onClick={() => showMirrors({ namespace })} className={LINK}>
      {title}
    </button>
  ) : (
    <span title={title} className="max-w-full truncate font-medium">
      {title}
    </span>
  );
}
