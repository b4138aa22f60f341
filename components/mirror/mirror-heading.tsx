import type { ReactNode } from "react";
import { dataDates } from "@/lib/display/data-dates";
import type { PathStory } from "@/lib/formats/markdown-path";
import { qualifiedName } from "@/lib/model/qualified-name";
import type { LinkReport, MirrorReport } from "@/lib/model/report";
import { asCode, listed, plainSentence } from "@/lib/text";
import type { MirrorView } from "@/lib/views/mirror";
import { GoToFix } from "../common/finding-link";
import { PageLink } from "../common/page-link";
import { Sentence } from "../common/sentence";
import { StateBadge } from "../common/state";
import { linkUrl } from "../common/urls";
import { useQuery } from "../data/use-query";
import { CopyStory } from "../finding/copy-story";
import { SavePicture } from "../hand-over/save-picture";
import { CallerPicker, PortPicker } from "./pickers";

const MOST_MEMBERS = 6;

interface Props extends Pick<PathStory, "lanes" | "findings"> {
  view: MirrorView;
  mirror: MirrorReport;
  link: LinkReport | undefined;
}

function Whereabouts({ mirror: { cluster, mode, members }, link }: Pick<Props, "mirror" | "link">): ReactNode {
  const homes = members.map((member) => member.cluster);
  return (
    <p className="text-quiet mr-auto wrap-anywhere">
      {mode !== "gateway" && `${mode}, `}in {cluster}
      {link && (
        <>
          {" · "}
          <PageLink to={linkUrl(link)} className="text-link underline">
            Link {link.name}
          </PageLink>
        </>
      )}
      {homes.length > 0 && ` · members in ${listed(homes, MOST_MEMBERS)}`}
    </p>
  );
}

export function MirrorHeading({ view, mirror, link, lanes, findings }: Props): ReactNode {
  const { caller, port } = useQuery();
  const { cluster, status, reason, ports } = mirror;
  const name = qualifiedName(mirror);
  const subject = [
    `${asCode(name)} in ${asCode(cluster)}`,
    ...(ports.includes(Number(port)) ? [`port ${Number(port)}`] : []),
    ...(view.caller ? [`for the caller ${asCode(qualifiedName(view.caller))}`] : []),
  ].join(", ");
  return (
    <div className="space-y-1">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <h1
          data-status={status}
          className="flex flex-wrap items-center gap-x-3 text-xl font-semibold wrap-anywhere md:text-2xl"
        >
          {name} <StateBadge state={status} large />
        </h1>
        <Whereabouts mirror={mirror} link={link} />
        <p aria-live="polite" data-cause className="w-full text-base wrap-anywhere md:order-last">
          <Sentence>{reason}</Sentence> <GoToFix findings={findings} />
        </p>
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1.5">
          <PortPicker mirror={mirror} />
          <CallerPicker mirror={mirror} />
          <CopyStory view={view} story={{ subject, status, sentences: [reason], lanes, findings }} />
          <SavePicture
            name={`${mirror.namespace}-${mirror.name}`}
            caption={[`${subject}: ${status}`, reason, dataDates(view.takenAt, view.clusters)].map(plainSentence)}
          />
        </div>
      </div>
      {port !== undefined && !ports.includes(Number(port)) && (
        <p role="status" className="text-warn font-medium wrap-anywhere">
          This mirror has no port {port}, so calls to that port fail. The status is for{" "}
          {ports.length === 1 ? "port" : "ports"} {listed(ports)}.
        </p>
      )}
      {caller !== undefined && caller === view.askedCaller && !view.caller && (
        <p role="status" className="text-warn font-medium wrap-anywhere">
          No running pod of {caller} was found in {cluster}. This is the path for any meshed caller.
        </p>
      )}
    </div>
  );
}
