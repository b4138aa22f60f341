import { present } from "../collections";
import { describe, fix, inquiry, restart, rollsPods } from "../fixes/steps";
import type { Drift, LinkPath, MirrorPath } from "../trace/types";
import { evidence, onMirror, type Fault, type LinkRule } from "./rule";

const STILL_EMPTY: Drift = { field: "addresses", observed: "none", expected: "the gateway's addresses" };

function isEmptyInVain({ mode, endpoints, backends }: MirrorPath): boolean {
  return (
    mode === "gateway" && endpoints?.ready.length === 0 && endpoints.notReady.length === 0 && !!backends?.ready.length
  );
}

function staleFault(path: LinkPath, mirrors: MirrorPath[], isEmpty: boolean): Fault | undefined {
  const { source, link } = path;
  const [first] = mirrors;
  if (!first?.endpoints) return undefined;
  const { object } = first.endpoints;
  const controller = path.controller.workload;
  const title = "Have the controller rewrite the Endpoints";
  return {
    subject: `${path.id}/${isEmpty ? "empty" : "differ"}`,
    // What the old address and port lead to is not known, so only an empty mirror is certain to fail.
    effect: isEmpty ? "breaks" : "risk",
    places: mirrors.map((mirror) => onMirror(mirror, "endpoints")),
    summary: isEmpty
      ? `the Endpoints of ${first.service.metadata.name} are empty, although its export has ready pods`
      : `the Endpoints of ${first.service.metadata.name} differ from the Link ${link.metadata.name}`,
    explanation:
      "Callers use the Endpoints, not the Link. A running controller repairs them within a minute, so act only if this stays.",
    evidence: (isEmpty ? [STILL_EMPTY] : first.drift).map(({ field, observed, expected }) =>
      evidence(source, object, field, observed, expected),
    ),
    fixes: [
      controller && rollsPods(controller)
        ? fix(title, "Mirrors are not updated for a few seconds.", [
            { steps: [restart(source, "Restart the controller. It repairs them as it starts.", controller)] },
          ])
        : inquiry(title, [describe(source, "No controller was found for this Link.", link)]),
    ],
  };
}

export const mirrorEndpointsStale: LinkRule = {
  scope: "link",
  code: "mirror-endpoints-stale",
  title: "Endpoints are out of date",
  reads: { source: ["Service", "Endpoints"] },
  check: (path) =>
    [
      staleFault(
        path,
        path.mirrors.filter(({ drift }) => drift.length > 0),
        false,
      ),
      staleFault(path, path.routes.traffic.some(({ ip }) => ip) ? path.mirrors.filter(isEmptyInVain) : [], true),
    ].filter(present),
};
