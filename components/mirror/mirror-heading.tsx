import type { ReactNode } from "react";
import { dataDates } from "@/lib/display/data-dates";
import { qualifiedName } from "@/lib/model/qualified-name";
import { findingsOf, worstFirst } from "@/lib/display/lanes";
import { remarksOn, type Remark } from "@/lib/display/remarks";
import type { LinkReport, MirrorReport } from "@/lib/model/report";
import { listed } from "@/lib/text";
import type { MirrorView } from "@/lib/views/mirror";
import { linkUrl } from "../common/urls";
import { PageLink } from "../common/page-link";
import { StateBadge, StateIcon } from "../common/state";
import { useQuery } from "../data/use-query";
import { SavePicture } from "../hand-over/save-picture";
import { CallerPicker, PortPicker } from "./pickers";

/** Always takes a line, so that the path does not move when one comes or goes. */
function Remarks({ remarks }: { remarks: Remark[] }): ReactNode {
  return (
    <ul aria-label="What Linkerd reports" className="flex flex-wrap gap-x-4 gap-y-1 text-[13px] md:min-h-5">
      {remarks.map(({ text, disagrees }) => (
        <li
          key={text}
          className={`flex items-center gap-1 wrap-anywhere ${disagrees ? "text-warn font-medium" : "text-quiet"}`}
        >
          {disagrees && <StateIcon state="warning" size={14} />}
          {text}
        </li>
      ))}
    </ul>
  );
}

export function MirrorHeading({
  view,
  mirror,
  link,
}: {
  view: MirrorView;
  mirror: MirrorReport;
  link: LinkReport | undefined;
}): ReactNode {
  const { caller, finding } = useQuery();
  const { cluster, mode, status, reason, ports, members } = mirror;
  const name = qualifiedName(mirror);
  const [worst] = worstFirst(findingsOf(view, mirror), finding);
  const forCaller = view.caller ? `, for the caller ${qualifiedName(view.caller)}` : "";
  return (
    <div className="space-y-1">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
        <h1
          data-status={status}
          className="flex flex-wrap items-center gap-x-3 text-xl font-semibold wrap-anywhere md:text-2xl"
        >
          {name} <StateBadge state={status} large />
        </h1>
        <p className="text-quiet mr-auto wrap-anywhere">
          {mode} mirror in {cluster}
          {ports.length === 1 && ` · port ${listed(ports)}`}
          {link && (
            <>
              {" · "}
              <PageLink to={linkUrl(link)} className="text-link underline">
                Link {link.name}
              </PageLink>
            </>
          )}
          {members.length > 0 &&
            ` · members in ${listed(
              members.map((member) => member.cluster),
              6,
            )}`}
        </p>
        <p aria-live="polite" className="w-full text-base wrap-anywhere md:order-last">
          {reason}{" "}
          {worst && (
            <a href={`#fix-${worst.number}`} className="text-link whitespace-nowrap underline md:hidden">
              Go to the fix
            </a>
          )}
        </p>
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
          <PortPicker mirror={mirror} />
          <CallerPicker mirror={mirror} />
          <SavePicture
            name={`${mirror.namespace}-${mirror.name}`}
            caption={[
              `${name} in ${cluster}: ${status}${forCaller}`,
              reason,
              `As of ${dataDates(view.takenAt, view.clusters)}`,
            ]}
          />
        </div>
      </div>
      {caller !== undefined && caller === view.askedCaller && !view.caller && (
        <p role="status" className="text-warn font-medium wrap-anywhere">
          No running pod of {caller} was found in {cluster}, so this is the path for any meshed caller.
        </p>
      )}
      <Remarks remarks={remarksOn(link, mirror)} />
    </div>
  );
}
