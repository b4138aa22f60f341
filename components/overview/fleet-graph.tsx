import type { ReactNode } from "react";
import { groupBy } from "@/lib/collections";
import { fleetShape, unlinkedClusters } from "@/lib/layout/fleet-layout";
import { listed, plural } from "@/lib/text";
import type { OverviewView } from "@/lib/views/overview";
import { StateIcon } from "../common/state";
import { ClusterNode } from "./cluster-node";
import type { Fleet } from "../common/fleet";
import { FleetFans } from "./fleet-fans";
import { FleetMatrix } from "./fleet-matrix";
import { Sentence } from "../common/sentence";

export function FleetGraph({ view: { links, clusters }, fleet }: { view: OverviewView; fleet: Fleet }): ReactNode {
  if (links.length === 0) return null;
  const shape = fleetShape(links.length);
  const unlinked = unlinkedClusters(
    clusters.map(({ name }) => name),
    links,
  );
  const disagreements = groupBy(
    links.filter(({ disagreement }) => disagreement),
    ({ disagreement }) => disagreement,
  );
  return (
    <section aria-label="Links" data-shape={shape} className="card min-w-0 px-3 pt-3 pb-4 sm:px-4">
      <div className="mb-3 flex items-baseline gap-2">
        <h2 className="text-base font-semibold">Links</h2>
        <p className="text-quiet text-[13px]">
          {plural(links.length, "Link")}, {plural(clusters.length, "cluster")}
        </p>
      </div>
      {shape === "matrix" ? (
        <FleetMatrix links={links} fleet={fleet} />
      ) : (
        <FleetFans links={links} fleet={fleet} isRoomy={shape === "roomy"} />
      )}
      {unlinked.length > 0 && (
        <ul aria-label="Clusters with no known Link" className="mt-3 flex flex-wrap gap-2">
          {unlinked.map((name) => (
            <li key={name} className="grid min-w-28">
              <ClusterNode cluster={fleet.cluster(name)} isRoomy={false}>
                no Link
              </ClusterNode>
            </li>
          ))}
        </ul>
      )}
      {[...disagreements].map(([text, own]) => (
        <p key={text} className="text-quiet mt-3 flex gap-1.5 text-[13px] wrap-anywhere">
          <StateIcon state="info" size={14} className="mt-0.5" />
          <span>
            <span className="font-medium">
              {listed(
                own.map((link) => `${fleet.cluster(link.cluster).shortName} → ${fleet.targetOf(link).shortName}`),
              )}
              :
            </span>{" "}
            <Sentence>{text ?? ""}</Sentence>
          </span>
        </p>
      ))}
    </section>
  );
}
