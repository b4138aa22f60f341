import { only, present } from "@/lib/collections";
import { targetNameOf } from "@/lib/linkerd/link";
import { bareServerUrl } from "@/lib/model/secret";
import type { ClusterObject, Link } from "@/lib/model/objects";
import { chosenTarget } from "@/lib/trace/target";
import type { Context } from "./live/kubeconfig";

function contextsFor(link: Link, objects: ClusterObject[], contexts: Context[]): Context[] {
  const { namespace } = link.metadata;
  const secret = objects.find(
    ({ kind, metadata }) =>
      kind === "Secret" && metadata.namespace === namespace && metadata.name === link.spec.clusterCredentialsSecret,
  );
  const server = secret?.kind === "Secret" ? secret.server : undefined;
  const names = [targetNameOf(link), link.metadata.name];
  // Tools prefix their contexts: kind-east, gke_project_zone_east, arn:aws:eks:…:cluster/east, admin@east.
  const endsInName = ({ name }: Context): boolean =>
    names.some((one) => ["-", "_", "/", "@"].some((mark) => name.endsWith(mark + one)));
  const fitting = [
    contexts.find(({ name }) => names.includes(name)),
    contexts.find(({ cluster }) => server !== undefined && bareServerUrl(cluster?.server) === server),
  ].filter(present);
  const alike =
    only(contexts.filter(({ clusterName }) => names.includes(clusterName ?? ""))) ?? only(contexts.filter(endsInName));
  return fitting.length > 0 ? fitting : [alike].filter(present);
}

/** The contexts worth reading for a cluster's Links. Whether one really is a Link's target is settled by tracing. */
export function linkedContexts(
  objects: ClusterObject[],
  contexts: Context[],
  targets: Record<string, string>,
): Context[] {
  return objects
    .filter((object) => object.kind === "Link")
    .filter((link) => chosenTarget(targets, link) === undefined)
    .flatMap((link) => contextsFor(link, objects, contexts));
}
