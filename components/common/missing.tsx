import type { ReactNode } from "react";
import type { MirrorId } from "@/lib/model/mirror-id";
import { qualifiedName } from "@/lib/model/qualified-name";
import type { ClusterReport } from "@/lib/model/report";
import { asCode } from "@/lib/text";
import { ClusterNotices } from "./notices";
import { Sentence } from "./sentence";

interface Props {
  what: "mirror" | "Link";
  id: MirrorId;
  clusters: readonly ClusterReport[];
}

/** Not read is not absent: only a current list can show that something is not there. */
function wordsFor({ what, id }: Props, cluster: ClusterReport | undefined): [title: string, cause?: string] {
  const [name, home] = [asCode(qualifiedName(id)), asCode(id.cluster)];
  if (!cluster) return [`${home} is not read`, `mirrorpath was not started with a cluster of that name.`];
  const read = cluster.reads[what === "Link" ? "Link" : "Service"];
  if (read === "loading") return [`Reading ${home}`, `Looking for the ${what} ${name}.`];
  if (read === "read" || read === "not-served") return [`No ${what} ${name} in ${home}`];
  return [`Cannot read ${home}`, `The ${what} ${name} may exist. Its status is unknown.`];
}

/** The top of the page of a mirror or Link that is not in the report. */
export function Missing(props: Props): ReactNode {
  const clusters = props.clusters.filter(({ name }) => name === props.id.cluster);
  const [title, cause] = wordsFor(props, clusters[0]);
  return (
    <>
      <div className="wrap-anywhere">
        <h1 className="text-2xl font-semibold">
          <Sentence>{title}</Sentence>
        </h1>
        {cause && (
          <p className="text-base">
            <Sentence>{cause}</Sentence>
          </p>
        )}
      </div>
      <ClusterNotices clusters={clusters} />
    </>
  );
}
