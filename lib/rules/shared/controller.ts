// What the rules about a Link's controller share.
import { unmirroredExports } from "../../trace/exports";
import type { LinkPath } from "../../trace/types";
import type { Fault } from "./rule";
import { onLane } from "./places";

/** Without a controller, existing mirrors keep working. It is an error only when the Link mirrors nothing that it should. */
export function withoutController(path: LinkPath): Pick<Fault, "effect" | "places" | "explanation"> {
  const mirrorsNothing = path.mirrors.length === 0 && unmirroredExports(path).length > 0;
  return {
    effect: "breaks",
    places: [...(mirrorsNothing ? [onLane(path, "traffic", "mirror")] : []), onLane(path, "api", "service")],
    explanation: mirrorsNothing
      ? "The target cluster exports Services, but none is mirrored."
      : "Existing mirrors can still carry traffic. Changes in the target cluster or the Link do not reach the mirrors.",
  };
}
