import type { ReactNode } from "react";
import type { Incident } from "@/lib/model/incident";
import type { MirrorId } from "@/lib/model/mirror-id";
import { qualifiedName } from "@/lib/model/qualified-name";
import { PageLink } from "../common/page-link";
import { linkUrl, mirrorUrl } from "../common/urls";

const NAMES_SHOWN = 8;

function Names({
  title,
  named,
  urlOf,
}: {
  title: string;
  named: readonly MirrorId[];
  urlOf?: (id: MirrorId) => string;
}): ReactNode {
  if (named.length === 0) return null;
  const rest = named.slice(NAMES_SHOWN);
  return (
    <div className="text-[13px] wrap-anywhere">
      <h3 className="text-quiet text-xs font-medium">
        {title} ({named.length})
      </h3>
      <ul aria-label={title}>
        {named.slice(0, NAMES_SHOWN).map((one) => (
          <li key={`${one.cluster}/${qualifiedName(one)}`} className="py-0.5">
            {urlOf ? (
              <PageLink to={urlOf(one)} className="text-link underline">
                {qualifiedName(one)}
              </PageLink>
            ) : (
              qualifiedName(one)
            )}{" "}
            <span className="text-quiet">in {one.cluster}</span>
          </li>
        ))}
      </ul>
      {rest.length > 0 && (
        <details>
          <summary className="text-link py-0.5">{rest.length} more</summary>
          <p>{rest.map(qualifiedName).join(", ")}</p>
        </details>
      )}
    </div>
  );
}

export function Affected({ incident: { links, mirrors, callers } }: { incident: Incident }): ReactNode {
  return (
    <section aria-label="Affected" className="card min-w-0 space-y-2.5 px-4 py-3">
      <h2 className="text-base font-semibold">Affected</h2>
      <Names title="Links" named={links} urlOf={linkUrl} />
      <Names title="Mirrors" named={mirrors} urlOf={mirrorUrl} />
      {mirrors.length === 0 && <p className="text-quiet text-[13px]">No mirror.</p>}
      <Names title="Callers whose calls failed" named={callers.filter(({ isSeen }) => isSeen)} />
      <Names title="Workloads that may call them" named={callers.filter(({ isSeen }) => !isSeen)} />
    </section>
  );
}
