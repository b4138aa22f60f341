// Lists the exports that have no mirror, each with the reason.
import { present, uniqueBy } from "../collections";
import { mirrorNameOf } from "../linkerd/mirror";
import { qualifiedName } from "../model/objects";
import type { ExportReport } from "../model/report";
import { targetLabel } from "../trace/dial/far-end";
import { unmirroredExports } from "../trace/exports";
import type { LinkPath } from "../trace/types";
import type { FindingOrder } from "./finding-order";
import type { Impact } from "./impact";
import { asCode } from "../text";

const UNEXPLAINED = "The export has no mirror yet. No cause was found.";

export function exportReports(path: LinkPath, impact: Impact, findings: FindingOrder): ExportReport[] {
  const marks = impact.onExports(path);
  const frozenBy = impact.onLane(path, "api").filter(({ place }) => place.effect === "breaks");
  const selected = unmirroredExports(path);
  const unselected = [...marks.keys()]
    .filter(present)
    .filter((service) => !path.exports.some((one) => one.service === service))
    .map((service) => ({ service, mirrorName: mirrorNameOf(path.link, service.metadata.name) }));
  return [...selected, ...unselected].map(({ service, mirrorName }) => {
    const causes = uniqueBy(marks.get(service) ?? frozenBy, ({ id }) => id)
      .map(({ id }) => findings.get(id))
      .filter(present);
    const said = path.conditions.get(qualifiedName(service))?.reason;
    return {
      cluster: targetLabel(path),
      namespace: service.metadata.namespace,
      name: service.metadata.name,
      linkId: path.id,
      mirror: { cluster: path.source.name, name: mirrorName },
      reason:
        causes[0]?.summary ?? (said && said !== "Mirrored" ? `The Link's status says ${asCode(said)}.` : UNEXPLAINED),
      findings: causes.map(({ id }) => id),
    };
  });
}
